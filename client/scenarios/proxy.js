// A bad network between one client and the server. It knows NATS well enough to lose single messages.
import { once } from "node:events";
import { createServer } from "node:http";
import { WebSocket, WebSocketServer } from "../ts/test/network.js";

/** Returns a function that takes a stream's bytes, and calls `each` with every whole message: its bytes, words and body. */
function splitter(each) {
  let unread = Buffer.alloc(0);
  return (data) => {
    unread = Buffer.concat([unread, data]);
    for (let end = unread.indexOf("\r\n"); end >= 0; end = unread.indexOf("\r\n")) {
      const words = unread.subarray(0, end).toString().split(/ +/);
      const size = /^H?(PUB|MSG)$/.test(words[0]) ? Number(words.at(-1)) + 2 : 0;
      if (unread.length < end + 2 + size) return;
      each(unread.subarray(0, end + 2 + size), words, unread.subarray(end + 2, end + size).toString());
      unread = unread.subarray(end + 2 + size);
    }
  };
}

function kindOf([verb, subject]) {
  if (verb === "PUB") return "request";
  if (verb === "MSG") return subject.startsWith("_INBOX.") ? "reply" : "live";
  return undefined;
}

function parse(body) {
  try {
    return JSON.parse(body);
  } catch {
    return {}; // a part of a reply
  }
}

export async function startProxy(target) {
  const links = new Set();
  const sockets = [];
  const held = [];
  const http = createServer();
  const webSockets = new WebSocketServer({ noServer: true });

  const proxy = {
    /** Milliseconds in each direction. */
    delay: 0,
    /** Says what becomes of a "request", "reply" or "live" message: "drop", "hold", "cut" or nothing. */
    rule: () => undefined,
    isRefusing: false,
    /** When each connection was asked for, and the messages of each kind that came to the proxy. */
    dials: [],
    seen: { request: [], reply: [], live: [] },
    /** All that has crossed the client's sockets, in both directions. */
    bytes: () => sockets.reduce((sum, socket) => sum + socket.bytesRead + socket.bytesWritten, 0),
    release: () => held.splice(0).forEach((pass) => pass()),
    cut: () => links.forEach((link) => link.cut()),
    /** Has the open connections die with no word to either end. New ones work. */
    silence: () => links.forEach((link) => (link.isSilent = true)),
    close() {
      proxy.cut();
      http.close();
    },
  };

  function join(client) {
    const server = new WebSocket(target);
    const link = { isSilent: false, cut: () => [client, server].forEach((end) => end.terminate()) };
    links.add(link);
    for (const [from, to] of [[client, server], [server, client]]) {
      let delivered = Promise.resolve();
      const later = (work) => {
        const due = new Promise((resolve) => setTimeout(resolve, proxy.delay));
        delivered = Promise.all([delivered, due]).then(() => link.isSilent || work());
      };
      from.on("message", splitter((bytes, words, body) => {
        const pass = () => later(() => to.readyState === WebSocket.OPEN && to.send(bytes));
        const kind = kindOf(words);
        const message = kind && parse(body);
        if (kind) proxy.seen[kind].push(message);
        const fate = kind && proxy.rule(kind, message);
        if (fate === "hold") held.push(pass);
        else if (fate === "cut") link.cut();
        else if (fate !== "drop") pass();
      }));
      from.on("error", () => undefined); // a close follows
      from.on("close", () => later(() => to.terminate()));
    }
  }

  http.on("upgrade", (request, socket, head) => {
    proxy.dials.push(performance.now());
    sockets.push(socket);
    if (proxy.isRefusing) socket.on("error", () => undefined).end("HTTP/1.1 503 Service Unavailable\r\nContent-Length: 0\r\n\r\n");
    else webSockets.handleUpgrade(request, socket, head, join);
  });
  await once(http.listen(0, "127.0.0.1"), "listening");
  return Object.assign(proxy, { url: `ws://127.0.0.1:${http.address().port}` });
}
