import type { PlayerEvents } from "@idlewell/client";
import { add, byId, setText } from "./dom.js";
import { amounts, duration, name } from "./words.js";

/** A glance at another tab deserves no dialog. */
const SHORTEST_ABSENCE = 10_000;

export function showWelcome(report: PlayerEvents["welcome"]): void {
  const away = report.to - report.away_since;
  if (away < SHORTEST_ABSENCE) return;
  setText(byId("away"), duration(away));
  const earned = amounts(report.earned_away ?? {});
  byId("earned").replaceChildren();
  for (const line of earned.length > 0 ? earned : ["nothing yet"]) add(byId("earned"), "li", line);
  const expired = Object.keys(report.expired).filter((id) => !report.idle?.includes(id)).map(name).join(", ");
  setText(byId("expired"), expired && `Ran out meanwhile: ${expired}`);
  const dialog = byId("welcome") as HTMLDialogElement;
  if (!dialog.open) dialog.showModal();
}
