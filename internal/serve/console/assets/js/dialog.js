// Modal dialogs.
import { fill, h } from "./dom.js";
import { form, message, problem, toast } from "./parts.js";

/** @import {Child} from "./dom.js" */

/** @param {string} name @param {Child[]} body */
export function openDialog(name, ...body) {
  const dialog = h("dialog", { "aria-label": name }, h("div", "stack", h("h2", "", name), body));
  dialog.onclose = () => dialog.remove();
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/**
 * Asks before it acts. If that fails, the dialog stays open and says why.
 * @param {{name: string, verb: string, body: Child, danger?: boolean, act: () => Promise<unknown>}} options
 */
export function confirm({ name, verb, body, danger, act }) {
  const outcome = h("div", "stack");
  const inputs = h("fieldset", "stack", body);
  const submit = h("button", danger ? "primary danger" : "primary", verb);
  // A key that was meant for the page must not confirm a loss.
  const cancel = h("button", { type: "button", autofocus: !inputs.elements.length, onclick: () => dialog.close() }, "Cancel");
  const fields = form(async () => {
    submit.disabled = inputs.disabled = true;
    const slow = setTimeout(() => {
      fill(outcome, h("p", "soft", "There is no answer yet. The page will find out what became of this and say so, even if you close this box."));
      fill(cancel, "Close");
    }, 1500);
    try {
      await act();
      dialog.close();
    } catch (error) {
      if (dialog.open) fill(outcome, problem(error));
      else toast(message(error));
    }
    clearTimeout(slow);
    fill(cancel, "Cancel");
    submit.disabled = inputs.disabled = false;
  }, inputs, outcome, h("div", "row end", cancel, submit));
  fields.className = "stack";
  const dialog = openDialog(name, fields);
}
