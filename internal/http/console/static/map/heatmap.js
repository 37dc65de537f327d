// The heat map and its pointer and keys. The canvas is at most as high as the window, and sticks to it while the page
// scrolls, so the cost of drawing does not grow with the fleet.

import { h, patch } from '../dom.js';
import { Layout } from './layout.js';
import { cell, paint, palette, prepare, sideOf } from './paint.js';

// heatMap calls describe and open with a node's position. `chosen` is the id at which the keys start.
export function heatMap({ describe, open, chosen, signal }) {
  const canvas = h('canvas', {
    tabindex: 0, role: 'application', 'aria-label': 'Heat map of the nodes. The arrow keys move, and Enter opens a node.',
    onkeydown: press, onfocus: mark, onblur: mark,
    onpointermove: (event) => hover(event), onpointerleave: () => hover(null),
    onclick: (event) => under(event) && open(layout.node(under(event))),
  });
  const ring = h('div.ring', { hidden: true });
  const tip = h('div.tip', { role: 'status', hidden: true });
  const element = h('div.map', canvas, ring, tip);
  let data, layout, cursor, pointer, drawn;

  function arrange() {
    if (!data || !element.clientWidth) return;
    layout = new Layout(data.groups, element.clientWidth);
    element.style.height = `${layout.height}px`;
    cursor = layout.spot(data.fleet.ids.indexOf(chosen)) ?? (data.groups.length ? { group: 0, index: 0 } : undefined);
    drawn = undefined;
    draw();
    mark();
  }

  function draw() {
    if (!layout) return;
    const height = Math.min(layout.height, innerHeight);
    const top = Math.max(Math.min(-element.getBoundingClientRect().top, layout.height - height), 0);
    if (top === drawn) return;
    drawn = top;
    paint(prepare(canvas, element.clientWidth, height), layout, data, top, top + height, getComputedStyle(element).fontFamily);
  }

  function under({ clientX, clientY }) {
    const { left, top } = element.getBoundingClientRect();
    return layout?.at(clientX - left, clientY - top);
  }

  function hover(event) {
    pointer = event;
    mark();
  }

  // mark rings and describes the node under the pointer, or else the one that the keys are at.
  function mark() {
    const spot = pointer ? under(pointer) : document.activeElement === canvas && cursor;
    ring.hidden = tip.hidden = !spot;
    canvas.style.cursor = pointer && spot ? 'pointer' : '';
    if (!spot) return;
    const { x, y } = layout.corner(spot);
    const side = `${sideOf(layout.pitch)}px`;
    Object.assign(ring.style, { left: `${x}px`, top: `${y}px`, width: side, height: side });
    patch(tip, describe(layout.node(spot)));
    const below = ring.getBoundingClientRect().bottom + tip.offsetHeight + 16 < innerHeight;
    tip.style.left = `${Math.max(Math.min(x, element.clientWidth - tip.offsetWidth), 0)}px`;
    tip.style.top = `${below ? y + layout.pitch + 8 : y - tip.offsetHeight - 10}px`;
  }

  function press(event) {
    if (!cursor || event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key === 'Enter') return open(layout.node(cursor));
    const next = layout.step(cursor, event.key);
    if (!next) return;
    event.preventDefault();
    [cursor, chosen] = [next, data.fleet.ids[layout.node(next)]];
    hover(null);
    ring.scrollIntoView({ block: 'nearest' });
    mark();
  }

  // Only the width matters, since the map sets its own height.
  let width;
  const resized = new ResizeObserver(() => {
    if (width !== element.clientWidth) requestAnimationFrame(arrange);
    width = element.clientWidth;
  });
  resized.observe(element);
  signal.addEventListener('abort', () => resized.disconnect());
  addEventListener('scroll', draw, { signal, passive: true });
  for (const type of ['resize', 'scheme']) addEventListener(type, arrange, { signal });

  return {
    element,
    focus: () => canvas.focus({ preventScroll: true }),
    // show takes the fleet, each node's share, and groups of {name, note, nodes}. note() gives texts, the longest first.
    show(next) {
      data = next;
      arrange();
    },
  };
}

export function legend(signal) {
  const element = h('div.legend');
  function key(text, ...node) {
    const canvas = h('canvas', { 'aria-hidden': 'true' });
    cell(prepare(canvas, 14, 14), palette(), 0, 0, 14, ...node);
    return h('span', canvas, text);
  }
  function draw() {
    const scale = h('i', { style: `background:linear-gradient(90deg,${palette().scale.map(({ fill }) => fill)})` });
    element.replaceChildren(h('span', '0%', scale, '100% in use'),
      key('has none', -1, 'ready'), key('cordoned', 0.25, 'cordoned'), key('down', 0, 'down'), key('overdrawn', 1, 'ready', true));
  }
  draw();
  addEventListener('scheme', draw, { signal });
  return element;
}
