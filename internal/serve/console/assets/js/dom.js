// Builds elements. A string is always a text node, so nothing is ever read as markup.

/** @typedef {Node | string | number | false | null | undefined | Children} Child */
/** @typedef {{[index: number]: Child, length: number}} Children */

/** @param {Child} child @returns {Node[]} */
function nodes(child) {
  if (child instanceof Node) return [child];
  if (Array.isArray(child)) return child.flatMap(nodes);
  return child || child === 0 ? [document.createTextNode(String(child))] : [];
}

/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {string | Record<string, string | number | boolean | undefined | ((event: Event) => unknown)>} [attributes] or a class
 * @param {Child[]} children
 */
export function h(tag, attributes = "", ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(typeof attributes === "string" ? { class: attributes || undefined } : attributes)) {
    if (typeof value === "function") Object.assign(element, { [name]: value });
    else if (value !== undefined && value !== false) element.setAttribute(name, String(value));
  }
  element.append(...nodes(children));
  return element;
}

/** @param {Element} parent @param {Child[]} children */
export function fill(parent, ...children) {
  parent.replaceChildren(...nodes(children));
}

/**
 * Like fill, but it keeps the elements that are there, and with them focus and a click under way.
 * @param {Node} parent @param {Child[]} children
 */
export function patch(parent, ...children) {
  const wanted = nodes(children);
  wanted.forEach((next, i) => {
    const old = parent.childNodes[i];
    if (!old) parent.appendChild(next);
    else if (old.nodeName !== next.nodeName) old.replaceWith(next);
    else if (old instanceof HTMLElement && next instanceof HTMLElement) {
      for (const name of old.getAttributeNames()) if (!next.hasAttribute(name)) old.removeAttribute(name);
      for (const { name, value } of next.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
      old.onclick = next.onclick;
      patch(old, [...next.childNodes]);
    } else if (old.nodeValue !== next.nodeValue) old.nodeValue = next.nodeValue;
  });
  while (parent.childNodes.length > wanted.length) parent.lastChild?.remove();
}

/** @param {Child[]} children @param {string} separator @returns {Child[]} */
export const join = (children, separator) => children.filter((child) => child && !(Array.isArray(child) && child.length === 0)).map((child, i) => [i > 0 && separator, child]);

/** @template T @param {Record<string, T> | null | undefined} map which the API leaves out if it is empty */
export const entries = (map) => Object.entries(map ?? {});

/** Looks up an id, which may be one such as "constructor". @template T @param {Record<string, T> | undefined} map @param {string} id */
export const own = (map, id) => (map && Object.hasOwn(map, id) ? map[id] : undefined);
