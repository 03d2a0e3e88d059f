import { animate, deviceSecret, guestToken, keepPresent, Player, Refusal } from "@idlewell/client";
import { byId, keepingFocus, setText } from "./dom.js";
import { placesOf, showPlaces } from "./places.js";
import { buildShop, type Draw } from "./shop.js";
import { showStatus } from "./status.js";
import { findStorage, passingStorage } from "./storage.js";
import { showTrouble } from "./trouble.js";
import { showWelcomes } from "./welcome.js";

const CONNECT_AGAIN = 3_000;

const storage = findStorage();
const anyStorage = storage ?? passingStorage();
byId("unsaved").hidden = storage !== undefined;
new ResizeObserver(() => {
  document.documentElement.style.setProperty("--header", `${byId("header").offsetHeight}px`);
}).observe(byId("header"));

async function connect(): Promise<Player> {
  for (;;) {
    try {
      const { url, guest } = (await (await fetch("config.json")).json()) as { url: string; guest: string };
      return await Player.connect({ url, token: guestToken(guest, deviceSecret(anyStorage)), storage, patience: 60_000 });
    } catch (error) {
      showTrouble(error);
      await new Promise((resolve) => setTimeout(resolve, CONNECT_AGAIN));
    }
  }
}

const player = await connect();
let instance = player.rules.firstContent;
let places = "";
let draw: Draw = () => undefined;

function layOut(): void {
  keepingFocus(() => {
    places = placesOf(player).join();
    showPlaces(player, instance, (next) => void player.resume({ instance: next }).then(() => enter(next), showTrouble));
    draw = buildShop(player, instance);
    draw(player.estimate());
  });
}

function enter(next: string): void {
  leave();
  instance = next;
  leave = keepPresent(player, { instance });
  layOut();
}

setText(byId("player"), player.id);
showStatus(player);
showWelcomes(player, anyStorage);
layOut();
let leave = keepPresent(player, { instance });

player.on("rules", layOut);
player.on("state", (state) => {
  // A limited-time event that ends takes its instance with it.
  if (!state.instances[instance] && instance !== player.rules.firstContent) enter(player.rules.firstContent);
  else if (placesOf(player).join() !== places) layOut();
});
// The second click of a double click may come before the next frame, and must find the button as the first has left it.
player.on("pending", () => draw(player.estimate()));
player.on("error", (error) => (error instanceof Refusal ? showTrouble(error) : console.warn(error)));
animate(player, (frame, state) => draw({ frame, state }));
