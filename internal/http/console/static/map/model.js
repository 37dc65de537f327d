// The fleet as columns, in which a node is its position.

import { get } from '../api.js';
import { ordered } from '../units.js';

export async function readFleet(signal) {
  const pages = [];
  do pages.push(await get('fleet', { after: pages.at(-1)?.next }, signal));
  while (pages.at(-1).next);

  const column = (of) => [].concat(...pages.map(of));
  const labels = (name) => column((page) => page[name].index.map((i) => page[name].names[i]));
  const ids = column((page) => page.ids);
  const names = ordered(pages.flatMap((page) => page.resources.map(({ name }) => name)));
  const resources = new Map(names.map((name) => [name, { name, capacity: new Float64Array(ids.length), used: new Float64Array(ids.length) }]));
  const overdrawn = new Set();
  let start = 0;
  for (const page of pages) {
    for (const { name, capacity, used } of page.resources) {
      resources.get(name).capacity.set(capacity, start);
      resources.get(name).used.set(used, start);
    }
    for (const i of page.overdrawn) overdrawn.add(start + i);
    start += page.ids.length;
  }
  return {
    ids, resources, overdrawn, waiting: pages.at(-1).waiting, hostname: column((page) => page.hostnames),
    state: labels('states'), zone: labels('zones'), rack: labels('racks'), partition: labels('partitions'),
  };
}

// total sums a resource over some nodes. Those that are down do not count, as in the queues' capacity.
export function total(fleet, resource, nodes) {
  const sum = { used: 0, capacity: 0 };
  for (const i of nodes) {
    if (fleet.state[i] === 'down') continue;
    sum.used += resource.used[i];
    sum.capacity += resource.capacity[i];
  }
  return sum;
}

// shares gives each node's largest share in use of these resources, or -1 if it has none of them.
export function shares(fleet, resources) {
  const largest = new Float32Array(fleet.ids.length).fill(-1);
  for (const { used, capacity } of resources) {
    for (let i = 0; i < largest.length; i++) {
      if (capacity[i] || used[i]) largest[i] = Math.max(largest[i], Math.min(used[i] / capacity[i], 1));
    }
  }
  return largest;
}

// matching lists the nodes that have every word in their id, hostname, labels or state.
export function matching(fleet, words) {
  const all = fleet.ids.map((_, i) => i);
  if (!words.length) return all;
  fleet.text ??= all.map((i) => [
    fleet.ids[i], fleet.hostname[i], fleet.zone[i], fleet.rack[i], fleet.partition[i], fleet.state[i], fleet.overdrawn.has(i) ? 'overdrawn' : '',
  ].join(' ').toLowerCase());
  return all.filter((i) => words.every((word) => fleet.text[i].includes(word)));
}

const natural = new Intl.Collator('en', { numeric: true }).compare;

// grouped returns [name, nodes] for each value of a label, by name.
export const grouped = (nodes, label) => [...Map.groupBy(nodes, (i) => label[i])].sort(([a], [b]) => natural(a, b));
