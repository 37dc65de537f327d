// Draws cells. Lightness alone orders each scale, and a state is a mark, so neither depends on telling hues apart.

import { scheme } from '../theme.js';
import { LABEL } from './layout.js';

const STEPS = 24;

function ramp(...stops) {
  const channels = stops.map((hex) => [16, 8, 0].map((shift) => (hex >> shift) & 255));
  return Array.from({ length: STEPS + 1 }, (_, step) => {
    const position = (step / STEPS) * (stops.length - 1);
    const [from, to] = [channels[Math.floor(position)], channels[Math.ceil(position)]];
    const rgb = from.map((value, c) => Math.round(value + (to[c] - value) * (position % 1)));
    return { fill: `rgb(${rgb})`, ink: 0.3 * rgb[0] + 0.6 * rgb[1] + 0.1 * rgb[2] > 130 ? '#10202e' : '#fff' };
  });
}

const PALETTES = {
  light: {
    scale: ramp(0xe6f1e4, 0xa5dbc5, 0x4db1bf, 0x2473ab, 0x1b3273),
    lacking: { fill: '#fff', edge: '#c9d1da', ink: '#10202e' }, down: { fill: '#fde3df', ink: '#b3261e' }, text: '#17212b', muted: '#586574',
  },
  dark: {
    scale: ramp(0x283757, 0x27598a, 0x2b93a0, 0x6cc795, 0xe9ec8b),
    lacking: { fill: '#151b23', edge: '#38434f', ink: '#fff' }, down: { fill: '#47201f', ink: '#ff9d94' }, text: '#e4eaf1', muted: '#97a4b3',
  },
};

export const palette = () => PALETTES[scheme()];

// cell draws one node. A share below 0 means that it lacks the resource.
export function cell(context, colours, x, y, side, share, state, overdrawn) {
  const { fill, edge, ink } = state === 'down' ? colours.down : share < 0 ? colours.lacking : colours.scale[Math.ceil(share * STEPS)];
  context.fillStyle = edge ?? fill;
  context.fillRect(x, y, side, side);
  if (edge) {
    context.fillStyle = fill;
    context.fillRect(x + 1, y + 1, side - 2, side - 2);
  }
  if (state === 'ready' && !overdrawn) return;
  const [near, far] = [side * 0.18, side * 0.82];
  context.fillStyle = context.strokeStyle = ink;
  context.lineWidth = Math.max(side / 9, 1.2);
  context.beginPath();
  if (overdrawn) {
    context.arc(x + side / 2, y + side / 2, side / 4, 0, 2 * Math.PI);
    context.fill();
    context.beginPath();
  }
  if (state !== 'ready') {
    context.moveTo(x + near, y + far);
    context.lineTo(x + far, y + near);
  }
  if (state === 'down') {
    context.moveTo(x + near, y + near);
    context.lineTo(x + far, y + far);
  }
  context.stroke();
}

// prepare clears a canvas and sizes it in CSS pixels.
export function prepare(canvas, width, height) {
  Object.assign(canvas, { width: Math.round(width * devicePixelRatio), height: Math.round(height * devicePixelRatio) });
  Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
  const context = canvas.getContext('2d');
  context.scale(devicePixelRatio, devicePixelRatio);
  return context;
}

export const sideOf = (pitch) => pitch - (pitch < 14 ? 1 : pitch < 28 ? 2 : 3);

// paint draws the part of a map from `top` down to `bottom`.
export function paint(context, layout, { fleet, shares }, top, bottom, family) {
  const colours = palette();
  const { pitch, columns } = layout;
  const side = sideOf(pitch);
  context.translate(0, -top);
  for (const panel of layout.panels) {
    if (panel.bottom < top || panel.top - LABEL > bottom) continue;
    label(context, colours, panel, columns * pitch, family);
    const first = Math.max(Math.floor((top - panel.top) / pitch), 0) * columns;
    const end = Math.min(Math.ceil((bottom - panel.top) / pitch) * columns, panel.nodes.length);
    for (let index = first; index < end; index++) {
      const i = panel.nodes[index];
      const [x, y] = [panel.left + (index % columns) * pitch, panel.top + Math.floor(index / columns) * pitch];
      cell(context, colours, x, y, side, shares[i], fleet.state[i], fleet.overdrawn.has(i));
    }
  }
}

function label(context, colours, { name, note, left, top }, width, family) {
  context.font = `600 13px ${family}`;
  let text = name;
  for (let length = Math.min(name.length, Math.floor(width / 4)); length > 0 && context.measureText(text).width > width; length--) text = `${name.slice(0, length)}…`;
  context.fillStyle = colours.text;
  context.fillText(text, left, top - 8);
  const taken = context.measureText(text).width + 8;
  context.font = `12px ${family}`;
  context.fillStyle = colours.muted;
  const fitting = note().find((version) => taken + context.measureText(version).width <= width);
  if (fitting) context.fillText(fitting, left + taken, top - 8);
}
