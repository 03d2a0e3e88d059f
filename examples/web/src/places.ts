import type { Player } from "@idlewell/client";
import { add, byId } from "./dom.js";
import { title } from "./words.js";

/** Lists the instances that the player has, and the contents that they may enter by themselves. */
export function placesOf(player: Player): string[] {
  const contents = Object.entries(player.rules.contents).filter(([, content]) => content.install !== "backend");
  return [...new Set([player.rules.firstContent, ...contents.map(([id]) => id), ...Object.keys(player.state?.instances ?? {})])];
}

/** Shows a button for each place, if there are several. */
export function showPlaces(player: Player, current: string, go: (instance: string) => void): void {
  const places = placesOf(player);
  byId("places").replaceChildren();
  for (const id of places.length > 1 ? places : []) {
    const button = add(byId("places"), "button", title(id, player.rules.contents[id]));
    button.dataset.key = `go ${id}`;
    button.setAttribute("aria-current", String(id === current));
    button.addEventListener("click", () => go(id));
  }
}
