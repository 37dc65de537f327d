// The pieces that views are made of.

import { h } from './dom.js';
import { amended, current, href } from './route.js';
import { fraction, percent, title } from './units.js';

// PAGE is the number of rows in a list.
export const PAGE = 100;

// page lays out a view. Its content is hidden until the first refresh.
export function page({ heading, parent, lead, controls }, ...content) {
  return h('div',
    h('header.head',
      h('div', parent && h('a.parent', { href: href(parent.section) }, parent.name), h('h1', { tabindex: -1 }, heading), lead && h('p.muted', lead)),
      controls && h('div.controls', controls)),
    h('div.content', content));
}

export const card = (heading, ...content) => h('section.card', { 'data-key': heading }, heading && h('h2', heading), content);

export const empty = (heading, ...advice) => h('div.empty', h('h3', heading), advice.map((part) => (typeof part === 'string' ? h('p', part) : part)));

export const none = (text) => h('p.muted', text);

export const link = (section, id) => (id ? h('a', { href: href(section, id) }, id) : null);

export const joined = (items, between = ', ') => items.map((item, i) => [i > 0 && between, item]);

const TONES = new Map(Object.entries({
  good: 'ready placed running installed confirmed attached drained TASK_RUNNING',
  warn: 'cordoned waiting launching intended releasing uninstalling preempted stopped unreachable not_now draining TASK_STAGING TASK_STARTING',
  bad: 'down overdrawn orphan never_fits dropped expired TASK_FAILED TASK_LOST TASK_ERROR TASK_UNREACHABLE',
}).flatMap(([tone, states]) => states.split(' ').map((state) => [state, tone])));

export function badge(state, tone = TONES.get(state)) {
  return h('span.badge', { 'data-tone': tone }, state.replace(/^TASK_/, '').replaceAll('_', ' ').toLowerCase());
}

const width = (share) => `${(100 * Math.min(share, 1)).toFixed(2)}%`;

// meter is a bar, with a tick at `mark` if that is given. The text beside it must say the same.
export function meter(share, mark) {
  return h('div.meter', { 'aria-hidden': 'true', 'data-over': share > 1 },
    h('i', { style: `width:${width(share)}` }), mark !== undefined && h('b', { style: `left:${width(mark)}` }));
}

export const tile = (name, figure, ...rest) => h('div.tile', { 'data-key': name }, h('h2', name), h('strong', figure), rest);

export function usageTile(resource, used, capacity) {
  const share = used && used / capacity;
  return tile(title(resource), capacity ? percent(share) : '–', meter(share), h('span.muted', fraction(resource, used, capacity)));
}

// facts lists pairs of a name and a value, without those that have no value.
export function facts(pairs) {
  return h('dl.facts', pairs.filter(([, value]) => value || value === 0).map(([name, value]) => h('div', h('dt', name), h('dd', value))));
}

// table takes columns of [heading, cell, class]. A column that is blank in every row is left out.
export function table(items, key, columns) {
  const blank = (cell) => [cell].flat(Infinity).every((part) => !part && part !== 0);
  const filled = columns
    .map(([heading, cell, kind]) => ({ heading, kind, cells: items.map(cell) }))
    .filter(({ cells }) => !cells.every(blank));
  return h('div.scroll', h('table',
    h('thead', h('tr', filled.map(({ heading, kind }) => h('th', { scope: 'col', class: kind }, heading)))),
    h('tbody', items.map((item, row) => h('tr', { 'data-key': key(item) },
      filled.map(({ heading, kind, cells }) => h('td', { class: kind, 'data-key': heading }, cells[row])))))));
}

// first draws the head of a long list, and says that it does.
export function first(items, draw) {
  return [items.length > PAGE && h('p.muted', `The first ${PAGE} are shown.`), draw(items.slice(0, PAGE))];
}

// pager links to other pages of a list whose cursor is in the address under `name`.
export function pager(next, name = 'after') {
  const later = current().query[name];
  return Boolean(next || later) && h('nav.pager', { 'aria-label': 'Pages' },
    Boolean(later) && h('a', { href: amended({ [name]: '' }), 'data-key': 'first' }, '← First page'),
    Boolean(next) && h('a', { href: amended({ [name]: next }), 'data-key': 'next' }, 'Next page →'));
}

// tabs are links, as [text, address, whether it is the present one].
export function tabs(name, choices) {
  return h('nav.tabs', { 'aria-label': name }, choices.map(([text, address, chosen]) => h('a', { href: address, 'aria-current': chosen && 'true' }, text)));
}

export const field = (name, control, hint) => h('label.field', h('span', name), control, hint && h('small.muted', hint));

export const options = (pairs, chosen) => pairs.map(([value, text]) => h('option', { value, selected: value === chosen, 'data-key': value }, text));

export const input = (attributes) => h('input', { autocomplete: 'off', spellcheck: 'false', ...attributes });

// words splits what was typed in a filter.
export const words = (text) => text.toLowerCase().split(/\s+/).filter(Boolean);
