// The what-if questions: the fields of each, the body that they make, and how its answer reads.

import { Problem } from '../api.js';
import { h } from '../dom.js';
import { badge, card, first, link, table } from '../parts.js';
import { amounts, count, counted } from '../units.js';
import { moveCounts, moveTable, nearestNote, partial, reasonList, reasonTable } from './tables.js';

const given = (values) => Object.fromEntries(Object.entries(values).filter(([, value]) => value));
const list = (text) => text.split(',').map((item) => item.trim()).filter(Boolean);

// pairs reads "a=1, b=2".
function pairs(name, text) {
  return list(text).map((item) => {
    const [, key, value] = /^([^=]+)=(.+)$/.exec(item) ?? [];
    if (!key) throw new Problem(422, { detail: `${name}: "${item}" must be like name=value`, faults: [{ field: name }] });
    return [key.trim(), value.trim()];
  });
}

const sizeFields = (cpus, mem, gpus) => [
  { name: 'cpus', label: 'CPUs', example: `such as ${cpus}` }, { name: 'mem', label: 'Memory', example: `such as ${mem}` },
  { name: 'gpus', label: 'GPUs', example: `such as ${gpus}` }, { name: 'disk', label: 'Disk' },
  { name: 'custom', label: 'Other resources', example: 'name=amount, …' },
];
const resources = ({ cpus, mem, gpus, disk, custom }) => ({ ...given({ cpus, mem, gpus, disk }), ...Object.fromEntries(pairs('custom', custom)) });

const NODES = [
  { name: 'nodes', label: 'Node ids', example: 'n1, n2, …' }, { name: 'zone', label: 'Zone' }, { name: 'rack', label: 'Rack' }, { name: 'region', label: 'Region' },
];
const selection = ({ nodes, ...rest }) => given({ nodes: nodes && list(nodes), ...rest });

const verdict = (good, text) => h('p.verdict', { 'data-tone': good ? 'good' : 'bad' }, text);

export const QUESTIONS = [
  {
    id: 'fit', name: 'Fit', heading: 'How many more tasks of this size fit?',
    fields: [
      ...sizeFields(4, '16Gi', 0.5), { name: 'queue', label: 'Queue' }, { name: 'label_expression', label: 'Partition' },
      { name: 'constraints', label: 'Node attributes', example: 'name=value, …' },
    ],
    body: (v) => ({
      resources: resources(v), ...given({ queue: v.queue, label_expression: v.label_expression }),
      constraints: pairs('constraints', v.constraints).map(([name, value]) => [name, 'IS', value]),
    }),
    answer: (a) => [
      card('', verdict(a.fits, a.fits ? `${a.truncated ? 'At least ' : ''}${count(a.fits)} more ${a.fits === 1 ? 'fits' : 'fit'}` : 'None fits'),
        h('p.muted', `Each takes ${amounts(a.resources)}.`)),
      a.reasons.length > 0 && card(a.fits ? 'Why one more does not' : 'Why not', nearestNote(a.nearest), reasonTable(a.reasons)),
      a.nodes.length > 0 && card('Where they would go', first(a.nodes, (nodes) => h('ul.spread', nodes.map(({ node, tasks }) => h('li', link('nodes', node), h('span.muted', count(tasks))))))),
    ],
  },
  {
    id: 'drain', name: 'Drain', heading: 'Can these nodes be drained?', fields: NODES, body: selection,
    answer: (a) => [
      card('', verdict(a.drainable, `${counted(a.nodes.length, 'node')} ${a.drainable ? 'can' : 'cannot'} be drained`),
        h('p', moveCounts(a.counts)), a.volumes > 0 && h('p.muted', `${counted(a.volumes, 'volume')} would stay behind.`), partial(a)),
      a.moves.length > 0 && card('The work on them', first(a.moves, moveTable)),
    ],
  },
  {
    id: 'loss', name: 'Loss', heading: 'Does the work fit on the rest, if nodes are lost?',
    fields: [
      { name: 'each', label: 'Lose', choices: [['zone', 'each zone in turn'], ['rack', 'each rack in turn'], ['region', 'each region in turn'], ['node', 'each node in turn'], ['all', 'all that are named']] },
      ...NODES,
    ],
    body: ({ each, ...rest }) => selection({ ...rest, each: each === 'all' ? '' : each }),
    answer(a) {
      const failing = a.scenarios.filter((s) => !s.survives);
      const name = (s) => s.name || (a.scenarios.length > 1 ? 'the nodes that have none' : 'the selected nodes');
      return [
        card('', verdict(a.survives, a.survives ? 'The work survives' : failing.length ? `The work does not survive ${count(failing.length)} of ${counted(a.scenarios.length, 'case')}` : 'Not every case was played'), partial(a)),
        a.scenarios.length > 0 && card('Cases', first([...failing, ...a.scenarios.filter((s) => s.survives)], (scenarios) => table(scenarios, (s) => s.name, [
          ['Lost', name, 'id'],
          ['Outcome', (s) => (s.survives ? badge('survives', 'good') : badge('falls short', 'bad'))],
          ['Its work', (s) => moveCounts(s.counts)],
          ['Nodes', (s) => count(s.nodes), 'number'],
          ['Volumes lost', (s) => count(s.volumes), 'number'],
        ]))),
        failing[0]?.moves.length > 0 && card(`After losing ${name(failing[0])}`, first(failing[0].moves, moveTable)),
      ];
    },
  },
  {
    id: 'growth', name: 'Growth', heading: 'How many nodes of this kind would clear the queue?',
    fields: [
      ...sizeFields(64, '512Gi', 8), { name: 'zone', label: 'Zone' }, { name: 'partition', label: 'Partition' },
      { name: 'ports', label: 'Ports', example: '31000-32000' }, { name: 'attributes', label: 'Attributes', example: 'name=value, …' },
    ],
    body: (v) => ({ resources: resources(v), attributes: Object.fromEntries(pairs('attributes', v.attributes)), ...given({ zone: v.zone, partition: v.partition, ports: v.ports }) }),
    answer: (a) => [
      card('', verdict(a.clears, !a.waiting ? 'Nothing is waiting' : a.clears ? `${counted(a.nodes, 'node')} would clear the queue` : 'Such nodes would not clear the queue'),
        a.waiting > 0 && h('p.muted', `${a.nodes ? `${counted(a.nodes, 'node')} would place ${count(a.placed)}` : 'They would place none'} of the ${counted(a.pending, 'waiting task')}.`), partial(a)),
      a.unplaced.length > 0 && card('Still waiting', first(a.unplaced, (requests) => table(requests, (r) => r.request, [
        ['Request', (r) => link('requests', r.request), 'id'],
        ['Tasks', (r) => count(r.pending), 'number'],
        ['Why', (r) => reasonList(r.reasons)],
      ]))),
    ],
  },
];
