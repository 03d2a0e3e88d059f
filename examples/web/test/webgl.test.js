// Runs the Unity package's WebGL plugin in a browser, with the few functions of Emscripten that it calls.
/* global window */
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";
import { root, until } from "../../../client/ts/test/server.js";
import { launch, newProfile, serveExample } from "./browser.js";

const server = await serveExample("lemonade", after);
const browser = await launch();
after(() => browser.close());

function emscripten() {
  const heap = new Uint8Array(1 << 20);
  let free = 8;
  Object.assign(window, {
    HEAPU8: heap,
    _malloc: (size) => (free += size) - size,
    lengthBytesUTF8: (text) => new TextEncoder().encode(text).length,
    stringToUTF8: (text, at) => heap.set(new TextEncoder().encode(`${text}\0`), at),
    UTF8ToString: (at) => new TextDecoder().decode(heap.subarray(at, heap.indexOf(0, at))),
    LibraryManager: { library: window },
    autoAddDeps: (library, name) => (window[name.slice(1)] = library[name]),
    mergeInto: Object.assign,
    /** Calls the plugin as IL2CPP would, with a pointer for each string. */
    call: (name, ...args) => window[`Idlewell${name}`](...args.map((value) => {
      if (typeof value !== "string") return value;
      const at = window._malloc(window.lengthBytesUTF8(value) + 1);
      window.stringToUTF8(value, at);
      return at;
    })),
  });
}

async function openPlugin(profile) {
  const page = await profile.newPage();
  await page.goto(`${server.origin}/config.json`);
  await page.evaluate(emscripten);
  await page.addScriptTag({ path: join(root, "client/csharp/Unity/Idlewell.jslib") });
  const call = (...args) => page.evaluate((all) => window.call(...all), args);
  const text = (at) => page.evaluate((pointer) => window.UTF8ToString(pointer), at);
  return { page, call, text, socket: await call("SocketOpen", server.url) };
}

test("the WebGL plugin's socket carries a sign-in, and tells of its end", async (t) => {
  const { page, call, text, socket } = await openPlugin(await newProfile(browser, t));
  async function receive() {
    const length = await until(() => call("SocketPeek", socket));
    if (length < 0) return undefined;
    const at = await page.evaluate((size) => window._malloc(size), length + 1);
    await call("SocketTake", socket, at);
    return text(at);
  }
  const send = (line) => call("SocketSend", socket, line, line.length);
  assert.match(await receive(), /^INFO/);
  await send(`CONNECT {"auth_token":"${await server.token("p1")}","verbose":false}\r\nPING\r\n`);
  assert.match(await receive(), /^PONG/);
  await send("NONSENSE\r\n");
  await until(async () => await receive() === undefined);
  await call("SocketClose", socket);
});

test("the WebGL plugin's tabs share the secret, and not the outbox", async (t) => {
  const profile = await newProfile(browser, t);
  const first = await openPlugin(profile);
  await until(() => first.page.evaluate(async () => (await navigator.locks.query()).held.length > 0));
  const second = await openPlugin(profile);
  await until(() => second.page.evaluate(() => window.idlewell.isSecondTab));
  assert.equal(await first.call("StorageSave", "idlewell.outbox.g.p", "[]"), 1);
  assert.equal(await first.call("StorageSave", "idlewell.secret", "é"), 1);
  assert.equal(await second.text(await until(() => second.call("StorageLoad", "idlewell.secret"))), "é");
  assert.equal(await second.call("StorageLoad", "idlewell.outbox.g.p"), 0);
});
