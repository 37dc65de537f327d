// Drains, and what one of them has yet to move.

import { get, path } from '../api.js';
import { h, patch } from '../dom.js';
import { badge, card, empty, facts, first, joined, link, meter, page, PAGE, pager, table } from '../parts.js';
import { href } from '../route.js';
import { count, counted, time } from '../units.js';
import { moveCounts, moveTable } from './tables.js';

const NAMED = 5;

const nodesOf = ({ nodes }) => [joined(nodes.slice(0, NAMED).map((id) => link('nodes', id))), nodes.length > NAMED && ` and ${count(nodes.length - NAMED)} more`];

export function drains({ query }) {
  const body = card('');
  return {
    element: page({ heading: 'Drains' }, body),
    async refresh(signal) {
      const list = await get('drains', { limit: PAGE, after: query.after }, signal);
      patch(body, list.drains.length ? table(list.drains, (d) => d.id, [
        ['Drain', (d) => link('drains', d.id), 'id'],
        ['State', (d) => badge(d.state)],
        ['Nodes', nodesOf],
        ['Started', (d) => time(d.started_at)],
        ['Tasks and pods', (d) => count(d.total), 'number'],
      ]) : empty('No drains', h('p', h('code', 'POST /v1/drains'), ' starts one. You can ', h('a', { href: href('what-if', 'drain') }, 'try it first'), '.')), pager(list.next));
    },
  };
}

export function drain({ id }) {
  const body = h('div.stack');
  return {
    element: page({ heading: id, parent: { section: 'drains', name: 'Drains' } }, body),
    async refresh(signal) {
      const d = await get(path`drains/${id}`, {}, signal);
      patch(body,
        card('', facts([
          ['State', badge(d.state)], ['Nodes', nodesOf(d)], ['Started', time(d.started_at)], ['Staying behind', d.volumes > 0 && counted(d.volumes, 'volume')],
        ])),
        d.state === 'draining' && card('Still on the nodes',
          h('p', `${count(d.remaining)} of ${count(d.total)} `, moveCounts(d.counts)), meter(1 - d.remaining / d.total), first(d.moves, moveTable)));
    },
  };
}
