// One node: its use, devices, ports, disks, tasks and volumes.

import { get, path, unless } from '../api.js';
import { h, patch } from '../dom.js';
import { badge, card, empty, facts, joined, meter, none, page, PAGE, pager, table, usageTile } from '../parts.js';
import { href } from '../route.js';
import { amounts, count, ordered, percent, size } from '../units.js';
import { taskTable, volumeTable } from './tables.js';

export function node({ id, query }) {
  const body = h('div.stack');
  const drain = h('a.button', { href: href('what-if', 'drain', { nodes: id }) }, 'What if it is drained?');
  return {
    element: page({ heading: id, parent: { section: 'fleet', name: 'Fleet' }, controls: drain }, body),
    async refresh(signal) {
      const [described, tasks, volumes] = await Promise.all([
        get(path`nodes/${id}`, {}, signal).catch(unless(404)),
        get('tasks', { node: id, limit: PAGE, after: query.after }, signal),
        get('volumes', { node: id, limit: PAGE, after: query.volumes }, signal),
      ]);
      drain.hidden = !described;
      patch(body,
        described ? overview(described, tasks.tasks, volumes.volumes)
          : card('', empty('No node with this id is registered', 'It was removed, or is a Mesos agent that Berth knows only from offers.')),
        card('Tasks', tasks.tasks.length ? taskTable(tasks.tasks, 'Node') : none('No tasks are on this node.'), pager(tasks.next)),
        Boolean(volumes.volumes.length || query.volumes) && card('Volumes', volumeTable(volumes.volumes, 'Node'), pager(volumes.next, 'volumes')));
    },
  };
}

function overview(n, tasks, volumes) {
  return [
    n.deficit && h('p.notice', h('strong', 'Overdrawn'), h('span', `It takes no work while it lacks ${lacks(n.deficit)}.`)),
    card('', facts([
      ['State', badge(n.state)], ['Hostname', n.hostname], ['Zone', n.zone], ['Rack', n.rack], ['Region', n.region], ['Partition', n.partition ?? 'default'],
      ...Object.entries(n.attributes ?? {}).map(([name, value]) => [name, typeof value === 'string' ? value : JSON.stringify(value)]),
    ])),
    h('div.tiles', { 'data-key': 'use' }, ordered(Object.keys(n.used)).map((name) => usageTile(name, n.used[name], n.resources[name] ?? 0))),
    n.free_devices && card('GPUs', h('div.devices', n.free_devices.map((free, number) => device(number, 1 - free, tasks)))),
    h('div.pair', { 'data-key': 'pair' }, n.ports && card('Ports', ports(n)), n.mounts && card('Mount disks', mounts(n, volumes))),
  ];
}

function lacks({ resources, devices, ports: numbers, mounts: roots }) {
  return [resources && amounts(resources), devices && `the gpus ${devices.join(', ')}`, numbers && `the ports ${numbers}`, roots && `the disks ${roots.join(', ')}`]
    .filter(Boolean).join('; ');
}

function device(number, used, tasks) {
  const users = tasks.filter((task) => task.devices.includes(number)).map((task) => task.id);
  return h('div.device', h('header', h('strong', `#${number}`), h('span.muted', used ? percent(used) : 'free')), meter(used), h('small.muted', joined(users)));
}

function portCount(ranges = '') {
  return ranges.split(',').filter(Boolean).map((range) => range.split('-')).reduce((sum, [first, last = first]) => sum + (last - first + 1), 0);
}

function ports(n) {
  const spaced = (ranges) => ranges?.replaceAll(',', ', ');
  const all = portCount(n.ports);
  return facts([['In use', `${count(all - portCount(n.free_ports))} of ${count(all)}`], ['Range', spaced(n.ports)], ['Free', spaced(n.free_ports) ?? 'none']]);
}

function mounts(n, volumes) {
  return table(n.mounts, (mount) => mount.root, [
    ['Root', (mount) => mount.root, 'id'],
    ['Profile', (mount) => mount.profile],
    ['State', (mount) => (n.free_mounts?.includes(mount.root) ? badge('free', 'good') : badge('taken'))],
    ['Volume', (mount) => volumes.find((volume) => volume.root === mount.root)?.path],
    ['Size', (mount) => size(mount.size), 'number'],
  ]);
}
