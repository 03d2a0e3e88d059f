// Modal dialogs.
import { fill, h } from "./dom.js";
import { form, problem } from "./parts.js";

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
  const failure = h("div", "stack");
  const submit = h("button", danger ? "primary danger" : "primary", verb);
  const fields = form(async () => {
    submit.disabled = true;
    try {
      await act();
      dialog.close();
    } catch (error) {
      fill(failure, problem(error));
    }
    submit.disabled = false;
  }, body, failure, h("div", "row end", h("button", { type: "button", onclick: () => dialog.close() }, "Cancel"), submit));
  fields.className = "stack";
  const dialog = openDialog(name, fields);
}
