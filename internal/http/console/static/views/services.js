// Services, one service's pods and reservations, and the reservations that no service accounts for.

import { get, path } from '../api.js';
import { h, patch } from '../dom.js';
import { badge, card, empty, facts, link, none, page, PAGE, pager, table } from '../parts.js';
import { reservationTable, taskTable } from './tables.js';

const podCounts = (s) => Object.entries(s.pods).map(([type, n]) => `${n}\u00a0×\u00a0${type}`).join(', ');

export function services({ query }) {
  const body = card('');
  return {
    element: page({ heading: 'Services' }, body),
    async refresh(signal) {
      const list = await get('services', { limit: PAGE, after: query.after }, signal);
      patch(body, list.services.length ? table(list.services, (s) => s.id, [
        ['Service', (s) => link('services', s.id), 'id'],
        ['State', (s) => badge(s.state)],
        ['Pods in its spec', podCounts],
        ['Placed on', (s) => s.source],
        ['Roles', (s) => s.roles.join(', ')],
        ['Version', (s) => s.version && h('code', s.version), 'id'],
      ]) : empty('No services', h('p', 'A service is a spec stored with ', h('code', 'PUT /v1/services/{service}'), '.')), pager(list.next));
    },
  };
}

export function service({ id, query }) {
  const body = h('div.stack');
  return {
    element: page({ heading: id, parent: { section: 'services', name: 'Services' } }, body),
    events: { service: id },
    async refresh(signal) {
      const list = (what) => get(what, { service: id, limit: PAGE, after: query[what] }, signal);
      const [s, pods, tasks, held] = await Promise.all([get(path`services/${id}`, {}, signal), list('pods'), list('tasks'), list('reservations')]);
      patch(body,
        card('', facts([
          ['State', badge(s.state)], ['Pods in its spec', podCounts(s)], ['Placed on', s.source], ['Roles', s.roles.join(', ')],
          ['Framework', s.framework_id], ['Version', s.version],
        ])),
        card('Pods', pods.pods.length ? table(pods.pods, (pod) => pod.name, [
          ['Pod', (pod) => pod.name, 'id'],
          ['State', (pod) => badge(pod.state)],
          ['Node', (pod) => link('nodes', pod.node), 'id'],
          ['Hostname', (pod) => pod.hostname, 'id'],
          ['Zone', (pod) => pod.zone],
        ]) : none('No pod is placed.'), pager(pods.next, 'pods')),
        card('Tasks', tasks.tasks.length ? taskTable(tasks.tasks, 'Owner') : none('No task is live.'), pager(tasks.next, 'tasks')),
        card('Reservations', held.reservations.length ? reservationTable(held.reservations, 'Service') : none('Nothing is reserved.'), pager(held.next, 'reservations')));
    },
  };
}

export function orphans({ query }) {
  const body = card('');
  const lead = 'Reservations that an offer showed and no pod holds. Each is left alone until it is adopted or destroyed by id.';
  return {
    element: page({ heading: 'Orphans', lead }, body),
    async refresh(signal) {
      const list = await get('reservations', { state: 'orphan', limit: PAGE, after: query.after }, signal);
      patch(body, list.reservations.length ? reservationTable(list.reservations) : empty('No orphans', 'Every reservation seen in an offer is accounted for.'), pager(list.next));
    },
  };
}
