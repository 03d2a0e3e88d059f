// The Rules page: the revisions that were published, newest first.
import { get, poll } from "./api.js";
import { fill, h } from "./dom.js";
import { notify } from "./notice.js";
import { card, empty, heading, message, table, tag, time } from "./parts.js";

const tones = /** @type {const} */ ({ past: "", "in force": "good", scheduled: "away", withdrawn: "bad" });

/** @param {Visit} visit */
export async function rulesPage({ root, signal }) {
  let known = "";
  await poll(signal, 1500, async () => {
    /** @type {{stamp: string, revisions?: Revision[]}} */
    const { stamp, revisions } = await get("rules", { known }).catch((error) => {
      if (!known) throw error;
      notify(root, `This list may be out of date: ${message(error)}`);
      return {};
    });
    if (stamp) notify(root);
    if (!revisions) return;
    known = stamp;
    fill(root,
      heading("Rules", "Each version of the game file, and what it changed. Times are in UTC."),
      revisions.map((r) => revision(r, revisions.length === 1)).reverse(),
      revisions.length < 2 && empty("The rules have not changed yet", ["Edit the game file and run ", h("code", "", "idlewell publish game.yaml"), ". The differences will show here."]));
  }).finally(() => notify(root));
}

/** @param {Revision} r @param {boolean} open */
function revision(r, open) {
  return card(`Revision ${r.revision}`,
    [tag(r.status, tones[r.status]), " ", r.revision > 1 ? ["from ", time(r.at)] : "the first rules", " · ", h("code", "", r.hash)],
    r.differences?.length
      ? table(["Value", "Before", "After"], r.differences.map((d) => [
        h("code", "", d.path.split(/(?<=\.)/).map((part) => [part, h("wbr")])), d.old ? h("del", "", d.old) : tag("added"), d.new ? h("ins", "", d.new) : tag("removed"),
      ]), "records")
      : r.revision > 1 && h("p", "soft", "It means the same as the rules that it replaces."),
    h("details", { open }, h("summary", "", "The game file"), h("pre", { tabindex: 0 }, r.source)));
}
