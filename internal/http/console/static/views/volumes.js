// Volumes, by state.

import { get } from '../api.js';
import { patch } from '../dom.js';
import { card, empty, page, PAGE, pager, tabs } from '../parts.js';
import { href } from '../route.js';
import { volumeTable } from './tables.js';

const STATES = ['', 'attached', 'kept', 'releasing', 'intended', 'confirmed', 'orphan'];

export function volumes({ query: { state = '', after } }) {
  const body = card('');
  const controls = tabs('States', STATES.map((choice) => [choice || 'all', href('volumes', '', { state: choice }), choice === state]));
  return {
    element: page({ heading: 'Volumes', controls }, body),
    async refresh(signal) {
      const list = await get('volumes', { state, limit: PAGE, after }, signal);
      patch(body,
        list.volumes.length ? volumeTable(list.volumes) : empty(`No ${state} volumes`, 'A request or a pod that asks for a volume keeps it until it is released.'),
        pager(list.next));
    },
  };
}
