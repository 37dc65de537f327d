// The address of a view: #/section/id?cluster=name&…, so that every view can be linked to.

export function current() {
  const [, section, id, query] = /^#?\/?([^/?]*)\/?([^?]*)\??(.*)$/s.exec(location.hash);
  // Unlike decodeURIComponent, this takes a stray % as itself.
  const decoded = new URLSearchParams(`id=${id.replace(/[+&]/g, encodeURIComponent)}`).get('id');
  return { section: section || 'fleet', id: decoded, query: Object.fromEntries(new URLSearchParams(query)) };
}

export const cluster = () => current().query.cluster ?? '';

// search spells a query, without its empty values.
export function search(query) {
  const text = new URLSearchParams(Object.entries(query).filter(([, value]) => value)).toString();
  return text && `?${text}`;
}

// href is the address of a view in the present cluster, unless the query names another.
export function href(section, id = '', query = {}) {
  return `#/${section}${id && `/${encodeURIComponent(id)}`}${search({ cluster: cluster(), ...query })}`;
}

// amended is the present address with some of its query changed.
export function amended(changes) {
  const { section, id, query } = current();
  return href(section, id, { ...query, ...changes });
}

// remember notes a view's own state in the address, without leaving the view.
export const remember = (changes) => history.replaceState(null, '', amended(changes));
