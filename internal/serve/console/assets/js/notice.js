// The notice that stays in view: what is wrong with the connection, and which actions wait for it.
import { h, patch } from "./dom.js";

/** @import {Child} from "./dom.js" */

/** Each source has one line. @type {Map<unknown, Child>} */
const lines = new Map();

/** Shows a source's line, or takes it away. @param {unknown} source @param {Child} [line] */
export function notify(source, line) {
  if (line) lines.set(source, line);
  else lines.delete(source);
  // Whatever else went wrong follows from a silent server.
  const shown = [...lines].filter(([from, text]) => from === "server" || typeof text !== "string" || !lines.has("server"));
  patch(/** @type {HTMLElement} */ (document.getElementById("notice")), [...new Set(shown.map(([, text]) => text))].map((text) => h("div", "row spread", text)));
}
