// Building and updating elements. A string only ever becomes a text node.

const present = (value) => value !== undefined && value !== null && value !== false;
const nodes = (children) => children.flat(Infinity).filter((c) => present(c) && c !== '').map((c) => (c instanceof Node ? c : new Text(c)));

// The content security policy refuses a style that is set as an attribute.
function set(element, name, value) {
  if (name === 'style') element.style.cssText = value;
  else element.setAttribute(name, value === true ? '' : value);
}

// h('a.name', {href}, 'text') builds an element. The attributes may be left out, and `onclick` and the like are listeners.
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split('.');
  const element = document.createElement(tag);
  if (classes.length) element.classList.add(...classes);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith('on')) element.addEventListener(name.slice(2), value);
    else if (present(value)) set(element, name, value);
  }
  for (const child of nodes(children)) element.append(child);
  return element;
}

// patch makes an element's children like these, and keeps the nodes that it can, so that focus and selected text
// survive an update. Children are matched by data-key, or else in order. A node that is kept does not gain listeners.
export function patch(parent, ...children) {
  const wanted = nodes(children);
  const key = (node) => (node.dataset?.key === undefined ? node.nodeName : `=${node.dataset.key}`);
  const spare = Map.groupBy([...parent.childNodes].reverse(), key);
  const next = wanted.map((node) => update(spare.get(key(node))?.pop(), node));
  for (const unused of spare.values()) unused.forEach((node) => node.remove());
  let at = parent.firstChild;
  for (const node of next) {
    if (node === at) at = at.nextSibling;
    else parent.insertBefore(node, at);
  }
}

function update(old, fresh) {
  if (!old) return fresh;
  if (old.isEqualNode(fresh)) return old;
  if (old instanceof Text) {
    old.data = fresh.data;
    return old;
  }
  for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (old.getAttribute(name) !== value) set(old, name, value);
  patch(old, [...fresh.childNodes]);
  return old;
}
