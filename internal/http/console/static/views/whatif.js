// The form that puts a question to the placer. Its values are in the address, so an answer can be linked to.

import { post, Problem } from '../api.js';
import { h, patch } from '../dom.js';
import { field, input, options, page, tabs } from '../parts.js';
import { href, remember } from '../route.js';
import { QUESTIONS } from './questions.js';

export function whatIf({ id, query, signal, refused }) {
  const question = QUESTIONS.find((q) => q.id === id) ?? QUESTIONS[0];
  const controls = question.fields.map(({ name, example, choices }) => (
    choices ? h('select', { name }, options(choices, query[name])) : input({ name, value: query[name], placeholder: example })));
  const answer = h('div.stack', { 'aria-live': 'polite' });
  let asking = new AbortController();

  async function ask(event) {
    event?.preventDefault();
    const values = Object.fromEntries(controls.map(({ name, value }) => [name, value.trim()]));
    remember(values);
    asking.abort();
    asking = new AbortController();
    const within = AbortSignal.any([signal, asking.signal]);
    let faults = [];
    answer.ariaBusy = 'true';
    try {
      answer.replaceChildren(h('div.stack', question.answer(await post(`what-if/${question.id}`, question.body(values), within))));
    } catch (error) {
      if (within.aborted) return;
      if (!(error instanceof Problem)) throw error;
      if (error.status === 401) return refused();
      faults = error.faults;
      patch(answer, h('p.notice', { role: 'alert' }, h('strong', 'No answer'), h('span', error.message)));
    }
    answer.ariaBusy = 'false';
    for (const control of controls) control.ariaInvalid = faults.some((fault) => fault.field.split(/[.[]/).includes(control.name)) || null;
  }

  if (controls.some(({ name }) => query[name])) ask();
  const form = h('form.card', { onsubmit: ask }, h('h2', question.heading),
    h('div.ask', question.fields.map(({ label }, i) => field(label, controls[i])), h('footer', h('button.primary', 'Ask'))));
  return {
    element: page({
      heading: 'What if', lead: 'The real placer answers on a copy of the cluster. Nothing is changed.',
      controls: tabs('Questions', QUESTIONS.map((q) => [q.name, href('what-if', q.id), q === question])),
    }, form, answer),
  };
}
