// Calls to the API, with the token and the cluster.

import { cluster, search } from './route.js';

const KEY = 'berth.token';
const PATIENCE = 60_000;

export const token = {
  get: () => sessionStorage.getItem(KEY),
  set: (secret) => sessionStorage.setItem(KEY, secret),
  forget: () => sessionStorage.removeItem(KEY),
};

// Problem is a failed call. Its status is 0 if no answer came.
export class Problem extends Error {
  constructor(status, { detail, faults = [] }) {
    super(detail);
    Object.assign(this, { status, faults });
  }
}

// path`nodes/${id}` escapes each value.
export const path = (parts, ...values) => String.raw(parts, ...values.map(encodeURIComponent));

export function open(route, query, options) {
  const headers = token.get() ? { Authorization: `Bearer ${token.get()}` } : {};
  return fetch(`../v1/${route}${search({ cluster: cluster(), ...query })}`, { cache: 'no-store', headers, ...options });
}

// json reads the answer to a call that has been started.
export async function json(started) {
  let response;
  try {
    response = await started;
    const body = await response.json();
    if (response.ok) return body;
    throw new Problem(response.status, body);
  } catch (error) {
    if (error instanceof Problem) throw error;
    if (response?.ok === false) throw new Problem(response.status, { detail: `The server answered ${response.status}.` });
    throw new Problem(0, { detail: 'The server does not answer.' });
  }
}

const patient = (signal) => AbortSignal.any([signal, AbortSignal.timeout(PATIENCE)]);

export const get = (route, query, signal) => json(open(route, query, { signal: patient(signal) }));

export const post = (route, body, signal) => json(open(route, {}, { method: 'POST', body: JSON.stringify(body), signal: patient(signal) }));

// unless turns a problem of one status into undefined: get(…).catch(unless(404)).
export const unless = (status) => (error) => {
  if (error.status !== status) throw error;
};
