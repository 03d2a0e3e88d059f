import { animate, deviceSecret, guestToken, keepPresent, Player } from "@idlewell/client";
import { byId, setText } from "./dom.js";
import { buildShop } from "./shop.js";
import { showWelcome } from "./welcome.js";

const TOAST_TIME = 4_000;
const CONNECT_AGAIN = 3_000;

let toastTimer: number | undefined;

function toast(error: unknown): void {
  setText(byId("toast"), (error instanceof Error && error.message) || "The game cannot be reached.");
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => setText(byId("toast"), ""), TOAST_TIME);
}

async function connect(): Promise<Player> {
  for (;;) {
    try {
      const { url, guest } = (await (await fetch("config.json")).json()) as { url: string; guest: string };
      return await Player.connect({ url, token: guestToken(guest, deviceSecret()), patience: 60_000 });
    } catch (error) {
      toast(error);
      await new Promise((resolve) => setTimeout(resolve, CONNECT_AGAIN));
    }
  }
}

const player = await connect();
setText(byId("player"), player.id);
setText(byId("status"), player.status);

let draw = buildShop(player, toast);
player.on("rules", () => (draw = buildShop(player, toast)));
player.on("status", (status) => setText(byId("status"), status));
player.on("error", (error) => console.warn(error));
player.on("welcome", showWelcome);
keepPresent(player);
animate(player, (frame, state) => draw(frame, state));
