// Creates players from a file, as `idlewell import` does.
import { post } from "../api.js";
import { confirm } from "../dialog.js";
import { fill, h } from "../dom.js";
import { count } from "../format.js";
import { card, form, loader, problem } from "../parts.js";

const largestFile = 4 * 2 ** 20;

/** @param {File} file @returns {Promise<string>} */
const inBase64 = (file) => new Promise((resolve, reject) => {
  const reader = new FileReader();
  reader.onload = () => resolve(String(reader.result).split("base64,")[1] ?? "");
  reader.onerror = () => reject(new Error("The file cannot be read. If it has changed, choose it again."));
  reader.readAsDataURL(file);
});

export function importCard() {
  const input = h("input", { type: "file", required: true, onchange: () => fill(body) });
  const body = h("div", "stack");

  /** @param {{name: string, content: string}} upload @param {number} players */
  const askToImport = (upload, players) => confirm({
    name: `Import ${upload.name}`, verb: "Import",
    body: h("p", "", `Players to create: ${count(players)}. Nobody who exists is changed.`),
    async act() {
      /** @type {Imported} */
      const done = await post("import", upload);
      if (done.problem) throw new Error(done.problem);
      fill(body, h("p", "", `Imported: ${count(done.new)}. Left as they were: ${count(done.existing)}.`));
    },
  });

  const check = loader(body, async () => {
    const [file] = input.files ?? [];
    if (file.size > largestFile) throw new Error("The console takes a file of up to 4 MiB. Use idlewell import for this one.");
    const upload = { name: file.name, content: await inBase64(file) };
    /** @type {Imported} */
    const found = await post("import", { ...upload, dry_run: true });
    if (found.problem) return [problem(found.problem), found.mistakes && h("pre", { tabindex: 0 }, found.mistakes.join("\n"))];
    return h("div", "row spread", `The file is sound. New players: ${count(found.new)}. Here already: ${count(found.existing)}.`,
      found.new > 0 && h("button", { class: "primary", onclick: () => askToImport(upload, found.new) }, "Import…"));
  });

  return card("Move players in", "From JSON Lines or CSV. The whole file is checked first.",
    form(check, h("label", "", "File", input), h("button", "", "Check")), body);
}
