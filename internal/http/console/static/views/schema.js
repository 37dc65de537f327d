// Describes the schemas of an OpenAPI document. A nested one is built when it is opened, so a schema may contain itself.

import { h } from '../dom.js';

// prose reads the only Markdown that the document uses: paragraphs and `code`.
export function prose(text = '') {
  return text.split(/\n\s*\n/).filter(Boolean).map((paragraph) => h('p', paragraph.split('`').map((part, i) => (i % 2 ? h('code', part) : part))));
}

export function disclosure(summary, build) {
  const element = h('details', h('summary', summary));
  element.addEventListener('toggle', () => element.append(h('div', build())), { once: true });
  return element;
}

const LIMITS = [['default', 'default'], ['minimum', 'at least'], ['maximum', 'at most'], ['minItems', 'fewest items'], ['maxItems', 'most items']];

export function schemas(api) {
  const resolve = (part) => (part?.$ref ? resolve(part.$ref.split('/').slice(1).reduce((within, name) => within[name], api)) : part);
  const valuesOf = (schema) => (typeof schema.additionalProperties === 'object' ? schema.additionalProperties : undefined);

  function type(schema = {}) {
    if (schema.$ref) return schema.$ref.split('/').at(-1);
    if (schema.items) return `${type(schema.items)}[]`;
    if (valuesOf(schema)) return `map of ${type(valuesOf(schema))}`;
    return (schema.oneOf ?? schema.anyOf)?.map(type).join(' or ') ?? schema.allOf?.map(type).join(' and ') ?? schema.type ?? 'any';
  }

  // properties lists the fields of a schema, or of what it is a list or map of.
  function properties(given = {}) {
    const schema = resolve(given);
    const own = Object.entries(schema.properties ?? {}).map(([name, field]) => ({ name, schema: field, required: schema.required?.includes(name) }));
    return own.concat([schema.items, valuesOf(schema), ...schema.allOf ?? []].filter(Boolean).flatMap(properties));
  }

  function fields(list) {
    return h('ul.fields', list.map(({ name, schema = {}, required, description, place }) => {
      const whole = resolve(schema);
      const limits = LIMITS.filter(([key]) => key in whole).map(([key, text]) => `${text} ${JSON.stringify(whole[key])}`);
      if (whole.enum) limits.unshift(`one of ${whole.enum.join(', ')}`);
      return h('li',
        h('div.signature', h('code', name), h('span.muted', [type(schema), place && `in the ${place}`, ...limits].filter(Boolean).join(' · ')), required && h('em', 'required')),
        prose(description ?? whole.description),
        properties(schema).length > 0 && disclosure('Fields', () => nested(schema)));
    }));
  }

  const nested = (schema) => [prose(resolve(schema)?.description), fields(properties(schema))];
  return { resolve, type, fields, nested };
}
