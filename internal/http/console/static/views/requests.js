// The requests that wait, with their reasons, and one request with the changes that would place it.

import { get, path, unless } from '../api.js';
import { h, patch } from '../dom.js';
import { badge, card, empty, facts, first, link, none, page, PAGE, pager, table } from '../parts.js';
import { href } from '../route.js';
import { amounts, count, time } from '../units.js';
import { nearestNote, partial, reasonList, reasonTable, taskTable } from './tables.js';

// The server works out reasons on demand, one request at a time, so this list has short pages.
const WAITING_PAGE = 20;

const sizeOf = (r) => r.members?.map((member) => h('div', `${member.count} × ${member.name}: ${amounts(member.resources)}`)) ?? amounts(r.resources);

export function waiting({ query }) {
  const body = card('');
  const lead = query.queue && [`In the queue ${query.queue}. `, h('a', { href: href('waiting') }, 'Show all')];
  return {
    element: page({ heading: 'Waiting requests', lead }, body),
    async refresh(signal) {
      const list = await get('requests', { state: 'waiting', queue: query.queue, limit: WAITING_PAGE, after: query.after }, signal);
      const read = await Promise.all(list.requests.map(({ id }) => get(path`requests/${id}`, {}, signal).catch(unless(404))));
      const results = read.filter((r) => r?.pending);
      patch(body, results.length ? table(results, (r) => r.id, [
        ['Request', (r) => [link('requests', r.id), h('small.muted', r.queue)], 'id'],
        ['Waiting', (r) => `${count(r.pending)} of ${count(r.pending + r.placed)}`, 'number'],
        ['Priority', (r) => r.priority, 'number'],
        ['Each task', sizeOf],
        ['Outlook', (r) => r.verdict && badge(r.verdict)],
        ['Why', (r) => reasonList(r.reasons)],
      ]) : empty('Nothing is waiting', 'A request that does not fit is listed here, with the reasons.'), pager(list.next));
    },
  };
}

export function request({ id, query }) {
  const body = h('div.stack');
  return {
    element: page({ heading: id, parent: { section: 'waiting', name: 'Waiting requests' } }, body),
    async refresh(signal) {
      const [r, tasks] = await Promise.all([get(path`requests/${id}`, {}, signal), get('tasks', { request: id, limit: PAGE, after: query.after }, signal)]);
      // A server that is too busy to try changes still shows the rest.
      const changes = r.state === 'waiting' && await get(path`requests/${id}/explanation`, {}, signal).then(remedies, (error) => none(error.message));
      signal.throwIfAborted();
      patch(body,
        card('', facts([
          ['State', [badge(r.state), ' ', r.verdict && badge(r.verdict)]], ['Queue', r.queue], ['Partition', r.partition], ['Priority', r.priority],
          ['Each task', sizeOf(r)], ['Placed', count(r.placed)], ['Waiting', count(r.pending)], ['Hold ends', r.expires_at && time(r.expires_at)],
        ])),
        changes && [card('Why it waits', nearestNote(r.nearest), reasonTable(r.reasons)), card('What would place it', changes)],
        r.victims && card('Tasks to stop for it', first(r.victims, taskTable)),
        card('Tasks', tasks.tasks.length ? taskTable(tasks.tasks, 'Owner') : none('None of its tasks has a place.'), pager(tasks.next)));
    },
  };
}

function remedies(why) {
  if (!why.remedies.length) return [partial(why), none('No single change that was tried places a task.')];
  return [partial(why), table(why.remedies, (remedy) => remedy.message, [
    ['Any one of these changes', (remedy) => remedy.message],
    ['See', (remedy) => link('requests', remedy.request) ?? link('nodes', remedy.node), 'id'],
    ['Places', (remedy) => `${count(remedy.places)} of ${count(why.pending)}`, 'number'],
  ])];
}
