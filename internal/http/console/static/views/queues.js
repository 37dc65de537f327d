// The queues of one partition, against their guarantees and maximums.

import { get } from '../api.js';
import { h, patch } from '../dom.js';
import { badge, card, meter, page, table, tabs } from '../parts.js';
import { amended, href } from '../route.js';
import { amount, count, ordered, title } from '../units.js';

export function queues({ query }) {
  const body = h('div.stack');
  return {
    element: page({ heading: 'Queues', lead: 'A bar is the use of the partition’s capacity, and its tick is the guarantee.' }, body),
    async refresh(signal) {
      const list = await get('queues', { partition: query.partition }, signal);
      const named = list.queues.flatMap((queue) => [queue.used, queue.guaranteed, queue.maximum]).flatMap(Object.keys);
      const resources = ordered(named.length ? named : Object.keys(list.capacity));
      patch(body,
        list.partitions.length > 1 && tabs('Partitions', list.partitions.map((name) => [name || 'Default partition', amended({ partition: name }), name === list.partition])),
        card('', table(list.queues, (queue) => queue.name, [
          ['Queue', name],
          ...resources.map((resource) => [title(resource), (queue) => usage(queue, resource, list.capacity[resource] ?? 0), 'usage']),
          ['Weight', (queue) => String(queue.weight), 'number'],
          ['Tasks', (queue) => count(queue.tasks), 'number'],
          ['Waiting', waiters, 'number'],
        ])));
    },
  };
}

function name(queue) {
  const parts = queue.name.split('.');
  // A queue that asks for nothing more is not short of anything.
  const short = queue.waiting > 0 && Object.entries(queue.guaranteed).some(([resource, least]) => (queue.used[resource] ?? 0) < least);
  return h('div.queue', { style: `--depth:${parts.length - 1}`, title: queue.name },
    h('strong', parts.at(-1)), queue.stopped && badge('stopped'), short && badge('below guarantee', 'warn'), queue.preemption && badge('preempts'));
}

function usage(queue, resource, capacity) {
  const [used, guaranteed, maximum] = [queue.used[resource] ?? 0, queue.guaranteed[resource], queue.maximum[resource]];
  const scale = Math.max(capacity, used, guaranteed ?? 0) || 1;
  return [
    amount(resource, used), Boolean(guaranteed) && h('span.muted', ` of ${amount(resource, guaranteed)} guaranteed`),
    meter(used / scale, guaranteed ? guaranteed / scale : undefined),
    maximum !== undefined && h('small.muted', `${amount(resource, maximum)} at most`),
  ];
}

function waiters(queue) {
  return queue.waiting && queue.leaf ? h('a', { href: href('waiting', '', { queue: queue.name }) }, count(queue.waiting)) : count(queue.waiting);
}
