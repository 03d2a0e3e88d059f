// Shows each welcome-back report until it is read. One that is not outlives further absences, and a reload.
import type { DeviceStorage, Player, PlayerEvents } from "@idlewell/client";
import { add, byId, setText } from "./dom.js";
import { duration, Words } from "./words.js";

/** A glance at another tab deserves no dialog. */
const SHORTEST_ABSENCE = 10_000;

interface Told {
  away: string;
  earned: string[];
  news: string[];
}

export function showWelcomes(player: Player, storage: DeviceStorage): void {
  const key = `idlewell.unread.1.${player.rules.game}.${player.id}`;
  const dialog = byId("welcome") as HTMLDialogElement;
  const unread = () => JSON.parse(storage.getItem(key) ?? "[]") as Told[];
  let shown = "";

  function showFirst(): void {
    const [told] = unread();
    if (!told || dialog.open) return;
    shown = JSON.stringify(told);
    setText(byId("away"), told.away);
    fill(byId("earned"), told.earned.length > 0 ? told.earned : ["nothing yet"]);
    fill(byId("news"), told.news);
    dialog.showModal();
  }

  dialog.addEventListener("close", () => {
    // Another tab may have shown it too.
    storage.setItem(key, JSON.stringify(unread().filter((told) => JSON.stringify(told) !== shown)));
    showFirst();
  });
  player.on("welcome", (report) => {
    const isDue = dialog.open ? !report.brief : report.to - report.away_since >= SHORTEST_ABSENCE;
    if (!isDue) return;
    const content = player.rules.contents[player.state?.instances[report.instance]?.content ?? ""];
    storage.setItem(key, JSON.stringify([...unread(), tell(report, new Words(player.rules, content))]));
    showFirst();
  });
  showFirst();
}

function tell(report: PlayerEvents["welcome"], words: Words): Told {
  const news = Object.entries({
    "Ran out meanwhile": words.names([...(report.over ?? []), ...Object.keys(report.ran_out ?? {})]),
    "Used up": words.amounts(report.consumed),
    "Bought for you": words.amounts(report.bought),
    "Made": words.amounts(report.made),
    "Reached": words.names(report.goals ?? []),
    "Full": words.names(Object.keys(report.filled ?? {})),
    "Work stopped after": report.capped_since === undefined ? "" : duration(report.capped_since - report.away_since),
  });
  return {
    away: duration(report.to - report.away_since),
    earned: words.list(report.earned_away ?? {}),
    news: news.filter(([, text]) => text).map(([heading, text]) => `${heading}: ${text}`),
  };
}

function fill(list: Element, lines: string[]): void {
  list.replaceChildren();
  for (const line of lines) add(list, "li", line);
}
