// The API reference, drawn from the server's own OpenAPI document. An operation is built when it is first opened.

import { json } from '../api.js';
import { h, patch } from '../dom.js';
import { field, input, page, words } from '../parts.js';
import { href, remember } from '../route.js';
import { disclosure, prose, schemas } from './schema.js';

const METHODS = ['get', 'head', 'put', 'post', 'patch', 'delete'];

export function reference({ id, query }) {
  const filter = input({ type: 'search', value: query.filter, placeholder: 'Path, method or summary', oninput: () => narrow(true) });
  const [intro, shown, body] = [h('div.intro'), h('p.muted', { role: 'status' }), h('div.stack')];
  let sections = [];

  function narrow(typed) {
    if (typed) remember({ filter: filter.value });
    const wanted = words(filter.value);
    for (const { element, operations } of sections) {
      for (const operation of operations) operation.element.hidden = !wanted.every((word) => operation.text.includes(word));
      element.hidden = operations.every((operation) => operation.element.hidden);
    }
    const all = sections.flatMap(({ operations }) => operations);
    patch(shown, `${all.filter(({ element }) => !element.hidden).length} of ${all.length} operations. `, h('a', { href: '../openapi.yaml' }, 'openapi.yaml'), ' describes the same.');
  }

  return {
    element: page({ heading: 'API reference', controls: field('Filter', filter) }, intro, shown, body),
    async load(signal) {
      const api = await json(fetch('openapi.json', { signal }));
      const describe = schemas(api);
      const all = Object.entries(api.paths).flatMap(([path, item]) => METHODS.filter((method) => item[method]).map((method) => (
        { ...item[method], method, path, parameters: [...item.parameters ?? [], ...item[method].parameters ?? []] })));
      sections = api.tags.toSorted((a, b) => a.name.localeCompare(b.name)).map((tag) => {
        const operations = all.filter(({ tags }) => tags.includes(tag.name)).map((o) => ({
          id: o.operationId, element: operation(o, describe), text: [o.method, o.path, o.summary, o.operationId, tag.name].join(' ').toLowerCase(),
        }));
        return { operations, element: h('section.card', h('h2', tag.name), prose(tag.description), operations.map(({ element }) => element)) };
      });
      intro.append(...prose(api.info.description));
      body.append(...sections.map(({ element }) => element));
      narrow(false);
      const linked = sections.flatMap(({ operations }) => operations).find((o) => o.id === id)?.element;
      if (linked) linked.open = true;
      linked?.scrollIntoView();
    },
  };
}

function operation(o, { resolve, fields, type, nested }) {
  function content(media = {}) {
    const [first] = Object.values(media);
    if (!first) return null;
    const example = first.example ?? Object.values(first.examples ?? {}).map(resolve)[0]?.value ?? resolve(first.schema)?.example;
    return h('div.media',
      h('div', h('p.muted', `${Object.keys(media).join(', ')}: `, h('code', type(first.schema))), nested(first.schema)),
      example !== undefined && h('pre', { tabindex: 0, 'aria-label': 'Example' }, typeof example === 'string' ? example : JSON.stringify(example, null, 2)));
  }
  function answer([status, given]) {
    const { description, content: media } = resolve(given);
    const build = () => [prose(description), content(media)];
    return status === 'default' ? disclosure('Errors', build) : [h('h3', `Answer ${status}`), build()];
  }
  const summary = [h('span.method', { 'data-method': o.method }, o.method.toUpperCase()), h('code', o.path), h('span.muted', o.summary)];
  const element = disclosure(summary, () => [
    prose(o.description),
    o.parameters.length > 0 && [h('h3', 'Parameters'), fields(o.parameters.map(resolve).map((p) => ({ ...p, place: p.in })))],
    o.requestBody && [h('h3', 'Body'), content(resolve(o.requestBody).content)],
    Object.entries(o.responses).map(answer),
    h('p', h('a', { href: href('api', o.operationId) }, `Link to ${o.operationId}`)),
  ]);
  element.className = 'operation';
  return element;
}
