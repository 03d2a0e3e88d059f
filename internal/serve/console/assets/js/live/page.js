// The Live page: what a studio does for all of its players.
import { read } from "../api.js";
import { entries, fill } from "../dom.js";
import { learnNames } from "../format.js";
import { empty, heading } from "../parts.js";
import { boardCard } from "./board.js";
import { giftsCard } from "./gifts.js";
import { importCard } from "./import.js";

/** @param {Visit} visit */
export async function livePage({ root, query }) {
  // Anyone's rules will do, as all variants have the same boards.
  const { game } = await read("anyone", "rules");
  learnNames(game);
  const boards = entries(game.contents).flatMap(([, content]) => entries(content.boards));
  fill(root,
    heading("Live", "The leaderboards, gifts to every player, and players who move in. Times are in UTC."),
    boards.length
      ? boards.map(([id, rules]) => boardCard(id, rules, query.get("player") ?? ""))
      : empty("The game file has no boards", "Those of lifetime earnings are on the Economy page."),
    giftsCard(game), importCard());
}
