import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

/** Bundles the page and serves it on loopback. `config` gives the game server's addresses, as `{url, guest}`. */
export async function servePage(port, config) {
  const bundle = await build({ entryPoints: [here("src/main.ts")], bundle: true, format: "esm", target: "es2022", minify: true, write: false });
  const files = new Map([
    ["/", ["text/html", await readFile(here("index.html"))]],
    ["/style.css", ["text/css", await readFile(here("style.css"))]],
    ["/main.js", ["text/javascript", bundle.outputFiles[0].text]],
  ]);
  const server = createServer((request, response) => {
    const path = request.url.split("?")[0];
    const file = path === "/config.json" ? ["application/json", JSON.stringify(config())] : files.get(path);
    if (file) response.writeHead(200, { "Content-Type": `${file[0]}; charset=utf-8` }).end(file[1]);
    else response.writeHead(404).end();
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  return { origin: `http://127.0.0.1:${server.address().port}`, close: () => server.close().closeAllConnections() };
}
