// Plays the TypeScript client as its standard input says.
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { Account, formatAmount, guestToken, Player } from "../ts/dist/index.js";
import { WebSocket } from "../ts/test/network.js";

const [url, guest, secret, folder] = process.argv.slice(2);
const storage = {
  getItem: (key) => (existsSync(join(folder, key)) ? readFileSync(join(folder, key), "utf8") : null),
  setItem(key, value) {
    writeFileSync(join(folder, "draft"), value);
    renameSync(join(folder, "draft"), join(folder, key));
  },
};
const account = new Account(guest, storage);
const token = secret === "account" ? account.token : guestToken(guest, secret);
const player = await Player.connect({ url, token, storage, webSocket: (to) => new WebSocket(to) });

const answer = (to, fields) => console.log(JSON.stringify({ to, ...fields }));

function summary(instance, balances) {
  const pairs = (entries, pick) => Object.entries(entries).map(([id, entry]) => [id, pick(entry)]);
  return instance && Object.fromEntries([
    ...pairs(balances, formatAmount),
    ...pairs(instance.generators, ({ count }) => formatAmount(count)),
    ...pairs(instance.upgrades, ({ level }) => String(level)),
    ["locked", Object.keys(instance.locked).sort().join()],
  ]);
}

function view() {
  const known = player.state?.instances.main;
  const { frame, state } = player.estimate() ?? {};
  return {
    player: player.id, pending: player.pending.length, data: player.state?.data, variant: player.state?.variant,
    state: summary(known, known?.balances), estimate: summary(state?.instances.main, frame?.instances.main?.balances),
  };
}

async function send({ action, item, count, actions, atomic, name, args, data }) {
  if (action === "batch") return { results: (await player.batch(actions, { atomic })).results.map((result) => result.error?.code ?? "ok") };
  const parameters = { call: [name, args], set: [data] }[action] ?? (item ? [item, count] : []);
  const { report, result } = await player[action](...parameters);
  return {
    result, earned: report?.earned_away?.honey && formatAmount(report.earned_away.honey),
    grants: report?.grants?.filter(({ name, prize }) => name ?? prize)
      .map(({ name, prize, gained }) => `${name ?? `${prize.board} ${prize.rank}`} ${formatAmount(gained.gems)}`),
  };
}

async function readBoard({ name, top, around, back }) {
  const board = await player.board(name, { top, around, back });
  const show = (row) => `${row.rank} ${row.name ?? ""} ${formatAmount(row.score)}`;
  return { board: { final: board.final ?? false, top: board.top.map(show), own: board.own && show(board.own), around: board.around.map(show) } };
}

async function useAccount({ call, id_token, replace, purchase }) {
  if (call === "purchase") {
    const { events, duplicate } = await account.purchase(purchase);
    return { paid: formatAmount(events.at(-1).gained.cash) + (duplicate ? " before" : "") };
  }
  const renewal = call === "signOut" && account.session();
  const [given] = await Promise.all([account[call](id_token, { replace }), renewal]);
  const session = given ?? (await account.session());
  return { player: session.player };
}

function showRefusal({ code, current, linked }) {
  const show = ({ player, state }) => `${player} ${formatAmount(state.instances.main.balances.cash)}`;
  return { error: code, both: linked && [show(current), show(linked)] };
}

for await (const line of createInterface(process.stdin)) {
  const { key, command, action, ...fields } = JSON.parse(line);
  if (command === "account") {
    answer(key, await useAccount(fields).catch(showRefusal));
    continue;
  }
  if (command === "board") {
    answer(key, await readBoard(action).catch(showRefusal));
    continue;
  }
  if (command === "send") {
    send(action).catch((error) => ({ error: error.code ?? String(error) })).then((outcome) => answer(`${key} settled`, outcome));
  }
  answer(key, view());
}
await player.close();
