import { add, setAttribute, setText } from "./dom.js";

export interface ButtonView {
  label: string;
  enabled: boolean;
}

export interface CardView {
  badge?: string;
  detail: string;
  /** From 0 to 1. */
  progress?: number;
  /** By action. A button with no entry is hidden. */
  buttons?: Record<string, ButtonView | undefined>;
}

export interface Card {
  update(view: CardView, isPending: boolean): void;
}

/**
 * Adds one item's card, with a button for each action. A button never loses the focus by itself: it is not disabled
 * but marked as such, and it is hidden only once the focus has left it.
 */
export function addCard(parent: Element, id: string, name: string, actions: string[], act: (action: string) => void): Card {
  const card = add(parent, "article");
  card.dataset.item = id;
  const heading = add(card, "div", "", "heading");
  add(heading, "h3", name);
  const badge = add(heading, "span", "", "badge");
  const detail = add(card, "p");
  const bar = add(card, "div", "", "bar");
  const fill = add(bar, "div");
  const row = add(card, "div", "", "buttons");
  const buttons = actions.map((action) => {
    const button = add(row, "button");
    button.dataset.key = `${action} ${id}`;
    button.addEventListener("click", () => {
      if (button.getAttribute("aria-disabled") === "false") act(action);
    });
    return { action, button };
  });
  return {
    update(view, isPending) {
      card.classList.toggle("pending", isPending);
      setText(badge, view.badge ?? "");
      setText(detail, view.detail);
      bar.hidden = view.progress === undefined;
      fill.style.transform = `scaleX(${view.progress ?? 0})`;
      for (const { action, button } of buttons) {
        const shown = view.buttons?.[action];
        const label = shown?.label ?? "Done";
        button.hidden = !shown && button !== document.activeElement;
        setText(button, label);
        setAttribute(button, "aria-label", `${label}: ${name}`);
        setAttribute(button, "aria-disabled", String(shown?.enabled !== true));
      }
    },
  };
}
