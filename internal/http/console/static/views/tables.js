// The tables that several views share. `omit` names a column that the view itself implies.

import { h } from '../dom.js';
import { badge, link, table } from '../parts.js';
import { amount, amounts, count, size, time } from '../units.js';

const without = (omit, columns) => columns.filter(([heading]) => heading !== omit);
const owner = ({ request, service, pod }) => link('requests', request) ?? [link('services', service), pod && h('span.muted', ` ${pod}`)];

export function taskTable(tasks, omit) {
  return table(tasks, (task) => task.id, without(omit, [
    ['Task', (task) => task.id, 'id'],
    ['State', (task) => [badge(task.state), task.victim && h('small.muted', 'for ', link('requests', task.victim.for), ` by ${time(task.victim.deadline)}`)]],
    ['Owner', owner, 'id'],
    ['Node', (task) => link('nodes', task.node), 'id'],
    ['Queue', (task) => task.queue],
    ['Resources', (task) => amounts(task.resources)],
    ['GPUs', (task) => task.devices.map((device) => `#${device}`).join(' ')],
    ['Ports', (task) => Object.entries(task.ports).map(([name, port]) => `${name}\u00a0${port}`).join(', ')],
  ]));
}

export function volumeTable(volumes, omit) {
  return table(volumes, (volume) => volume.id, without(omit, [
    ['Volume', (volume) => [volume.path, h('small.muted', h('code', volume.id))], 'id'],
    ['State', (volume) => badge(volume.state)],
    ['Owner', owner, 'id'],
    ['Node', (volume) => link('nodes', volume.node), 'id'],
    ['Disk', (volume) => [volume.root ?? 'root disk', volume.profile && h('span.muted', ` ${volume.profile}`)]],
    ['Size', (volume) => size(volume.size), 'number'],
  ]));
}

function holding({ name, scalar, ranges }) {
  if (scalar) return `${amount(name, scalar.value)} ${name}`;
  return `${name} ${ranges?.range?.map(({ begin, end }) => (begin === end ? begin : `${begin}-${end}`)).join(', ') ?? ''}`;
}

export function reservationTable(reservations, omit) {
  return table(reservations, (reservation) => reservation.id, without(omit, [
    ['Reservation', (reservation) => h('code', reservation.id), 'id'],
    ['State', (reservation) => badge(reservation.state)],
    ['Service', (reservation) => link('services', reservation.service), 'id'],
    ['Pod', (reservation) => reservation.pod],
    ['Node', (reservation) => link('nodes', reservation.node), 'id'],
    ['Holds', (reservation) => holding(reservation.resource)],
    ['Volume', (reservation) => reservation.resource.disk?.persistence?.id, 'id'],
  ]));
}

export const reasonList = (reasons) => h('ul.reasons', reasons.map(({ message }) => h('li', message)));

export function reasonTable(reasons) {
  return table(reasons, (reason) => reason.message, [
    ['Reason', (reason) => reason.message],
    ['Code', (reason) => h('code', reason.code)],
  ]);
}

export function nearestNote(nearest) {
  return nearest && h('p', 'The nearest node is ', link('nodes', nearest.node),
    Object.keys(nearest.shortfall).length ? `, which lacks ${amounts(nearest.shortfall)}.` : `, ruled out by ${nearest.codes.join(', ')}.`);
}

export const partial = ({ truncated }) => truncated && h('p.muted', 'A limit on the work was hit, so this is only a part of the answer, or a bound.');

const MOVES = { moving: ['moves', 'good'], queued: ['waits its turn', 'warn'], blocked: ['does not fit', 'bad'], tied: ['tied to a disk', 'warn'], stays: ['stays', 'warn'] };

export const moveCounts = (counts) => Object.entries(MOVES).filter(([state]) => counts[state]).map(([state, [text, tone]]) => [badge(`${text}: ${count(counts[state])}`, tone), ' ']);

export function moveTable(moves) {
  return table(moves, (move) => move.task ?? `${move.service}/${move.pod}`, [
    ['Work', (move) => move.task ?? move.pod, 'id'],
    ['Owner', (move) => link('requests', move.request) ?? link('services', move.service), 'id'],
    ['Outcome', (move) => badge(...MOVES[move.state])],
    ['From', (move) => link('nodes', move.node), 'id'],
    ['To', (move) => link('nodes', move.to), 'id'],
    ['Resources', (move) => amounts(move.resources)],
    ['Why', (move) => move.reasons && reasonList(move.reasons)],
  ]);
}
