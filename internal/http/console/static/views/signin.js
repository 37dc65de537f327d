// Asks for a token.

import { token } from '../api.js';
import { h } from '../dom.js';
import { field, input } from '../parts.js';

export function signIn(refused, done) {
  // It has no name, so that no submission could put it in an address.
  const secret = input({ type: 'password', required: true, pattern: '\\s*[ -~]+\\s*', title: 'A token has only ASCII characters.' });
  function submit(event) {
    event.preventDefault();
    token.set(secret.value.trim());
    done();
  }
  return {
    element: h('form.card.sign-in', { onsubmit: submit },
      h('h1', { tabindex: -1 }, 'Sign in'),
      h('p.muted', 'This server needs a token. One that can only read is enough:'),
      h('pre', 'berth tokens create console --scope read'),
      refused && h('p.notice', { role: 'alert' }, 'The server refused that token. It is wrong, or was revoked.'),
      field('Token', secret, 'It is kept until this tab closes.'),
      !isSecureContext && field('Send it without TLS', h('input', { type: 'checkbox', required: true }), 'Anyone on the network can then read it.'),
      h('button.primary', 'Sign in')),
  };
}
