// Keeps a view up to date. The event stream is only a doorbell: it is dropped at its first event, and the view is then
// read afresh after a rest. So a cluster that changes 20,000 times a second costs what one that changes once does.

import { open } from './api.js';

// The rest is a multiple of the time that the last refresh took, so a slow server or a large fleet is asked less often.
const REST = { factor: 10, least: 1000, most: 15_000 };
// The server writes at once and then every 15 s. A stream that does not is broken, or held back by a proxy.
const SILENCE = { opening: 3000, later: 40_000 };
// Only an event has a JSON body; what keeps a stream alive has none.
const BRACE = '{'.charCodeAt(0);

// follow refreshes until the signal ends it. After each try it reports the error, or null.
export async function follow(refresh, { events, report, signal }) {
  for (let failures = 0; !signal.aborted; ) {
    const round = new AbortController();
    // Listening starts before reading, so no change falls between the two.
    const { opened, rung } = listen(events, AbortSignal.any([signal, round.signal]));
    await opened;
    const began = performance.now();
    const error = await refresh(signal).then(() => null, (cause) => cause);
    if (signal.aborted) return;
    report(error);
    failures = error && error.status !== 404 ? failures + 1 : 0;
    if (failures) round.abort();
    const rest = Math.max(REST.factor * (performance.now() - began), REST.least * Math.max(failures, 1));
    await Promise.all([rung, new Promise((wake) => setTimeout(wake, Math.min(rest, REST.most)))]);
  }
}

// listen never fails: a stream that ends for any reason rings, and the refresh that follows finds out what is wrong.
function listen(filter, signal) {
  const { promise: opened, resolve: ready } = Promise.withResolvers();
  const stream = new AbortController();
  let timer = setTimeout(() => stream.abort(), SILENCE.opening);
  async function read() {
    const response = await open('events', filter, { signal: AbortSignal.any([signal, stream.signal]) });
    for (const reader = response.body.getReader(); ; ) {
      const { done, value } = await reader.read();
      if (done || value.includes(BRACE)) return;
      ready();
      clearTimeout(timer);
      timer = setTimeout(() => stream.abort(), SILENCE.later);
    }
  }
  function close() {
    clearTimeout(timer);
    stream.abort();
    ready();
  }
  return { opened, rung: read().then(close, close) };
}
