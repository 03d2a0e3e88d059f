// All text reaches the page through textContent, so nothing in a game file or a reply is read as HTML.

export function byId(id: string): HTMLElement {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found;
}

export function add<K extends keyof HTMLElementTagNameMap>(parent: Element, tag: K, text = "", className = ""): HTMLElementTagNameMap[K] {
  const child = parent.appendChild(document.createElement(tag));
  child.textContent = text;
  if (className) child.className = className;
  return child;
}

export function setText(element: Element, text: string): void {
  if (element.textContent !== text) element.textContent = text;
}

export function setAttribute(element: Element, name: string, value: string): void {
  if (element.getAttribute(name) !== value) element.setAttribute(name, value);
}

/** Has `rebuild` replace buttons, and gives the focus to the new one with the `data-key` of the one that had it. */
export function keepingFocus(rebuild: () => void): void {
  const key = (document.activeElement as HTMLElement | null)?.dataset.key;
  rebuild();
  if (key === undefined) return;
  Array.from(document.querySelectorAll("button")).find((button) => button.dataset.key === key)?.focus();
}
