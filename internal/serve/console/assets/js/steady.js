// Keeps a click, or a key, from landing on another control than the one that was meant.

/** @param {EventTarget | null} target */
const controlOf = (target) => (target instanceof Element ? target.closest("button, a") : null);

/** The later clicks of a double-click count only on the same control, and only if that is marked data-repeats. */
export function guardDoubleClicks() {
  /** @type {Element | null} */
  let first = null;
  document.addEventListener("click", (event) => {
    const control = controlOf(event.target);
    if (event.detail <= 1) first = control;
    else if (control && !(control === first && control.hasAttribute("data-repeats"))) {
      event.preventDefault();
      event.stopPropagation();
    }
  }, { capture: true });
  // A key that is held down would press whatever gets the focus next.
  document.addEventListener("keydown", (event) => {
    const control = controlOf(event.target);
    if (event.repeat && event.key === "Enter" && control && !control.hasAttribute("data-repeats")) event.preventDefault();
  }, { capture: true });
}

/** @param {Element | null} element */
function ifInView(element) {
  const { top = -1, bottom = -1 } = element?.getBoundingClientRect() ?? {};
  return bottom > 0 && top < innerHeight ? element : null;
}

/**
 * Redraws, and leaves the control that has the pointer, or else the focus, where it was on the screen.
 * @param {HTMLElement} root @param {() => void} redraw
 */
export function holdStill(root, redraw) {
  const control = root.querySelector("button:hover") ?? ifInView(root.querySelector("button:focus"));
  const before = control?.getBoundingClientRect().top ?? 0;
  redraw();
  if (!control?.isConnected) {
    root.style.paddingTop = "";
    return;
  }
  const drift = () => Math.round(control.getBoundingClientRect().top - before);
  if (drift() !== 0) scrollBy(0, drift());
  // At the top of the page there is nothing to scroll back.
  if (drift() < 0) root.style.paddingTop = `${parseFloat(root.style.paddingTop || "0") - drift()}px`;
}
