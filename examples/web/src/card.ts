import { add, setText } from "./dom.js";
import { name } from "./words.js";

export interface CardView {
  badge: string;
  detail: string;
  /** From 0 to 1. */
  progress?: number;
  /** A button with no entry is hidden. */
  buttons: Record<string, { label: string; enabled: boolean } | undefined>;
}

/** Adds one item's card, with a button for each action, and returns the function that updates it. */
export function addCard(parent: Element, id: string, actions: Record<string, () => void>): (view: CardView) => void {
  const card = add(parent, "article");
  card.dataset.item = id;
  const heading = add(card, "div", "", "heading");
  add(heading, "h3", name(id));
  const badge = add(heading, "span", "", "badge");
  const detail = add(card, "p");
  const bar = add(card, "div", "", "bar");
  const fill = add(bar, "div");
  const row = add(card, "div", "", "buttons");
  const buttons = Object.entries(actions).map(([key, action]) => {
    const button = add(row, "button");
    button.addEventListener("click", action);
    return { key, button };
  });
  return (view) => {
    setText(badge, view.badge);
    setText(detail, view.detail);
    bar.hidden = view.progress === undefined;
    fill.style.transform = `scaleX(${view.progress ?? 0})`;
    for (const { key, button } of buttons) {
      const shown = view.buttons[key];
      button.hidden = !shown;
      button.disabled = !shown?.enabled;
      setText(button, shown?.label ?? "");
    }
  };
}
