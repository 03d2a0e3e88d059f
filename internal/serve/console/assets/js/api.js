// Calls to the console's API.

/** An error that the server gave, or "unreachable". */
export class ApiError extends Error {
  /** @param {string} code @param {string} message */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

/** @param {string} path @param {RequestInit} [init] @returns {Promise<any>} */
async function call(path, init) {
  // The origin leaves out a password in the page's address, which fetch would refuse.
  const response = await fetch(new URL(`api/${path}`, location.origin + location.pathname), init).catch(() => {
    throw new ApiError("unreachable", "The server does not answer. Check that idlewell serve is still running.");
  });
  const body = await response.json().catch(() => null);
  if (body?.error) throw new ApiError(body.error.code, body.error.message);
  if (!response.ok || !body) throw new ApiError("unavailable", `The server gave no usable answer (status ${response.status}).`);
  return body;
}

/** @param {string} path @param {Record<string, string>} [query] */
export const get = (path, query) => call(query ? `${path}?${new URLSearchParams(query)}` : path);

/** @param {string} path @param {object} body */
export const post = (path, body) => call(path, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });

/** @param {string} player @param {string} what */
export const playerPath = (player, what) => `players/${encodeURIComponent(player)}/${what}`;

export const randomID = (bytes = 12) => [...crypto.getRandomValues(new Uint8Array(bytes))].map((b) => b.toString(16).padStart(2, "0")).join("");

/** @param {number} ms */
const delay = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** @param {unknown} error @param {string[]} codes */
export const hasCode = (error, ...codes) => error instanceof ApiError && codes.includes(error.code);

/** @param {string} player @param {"state" | "rules"} action @returns {Promise<Reply>} */
export const read = (player, action) => post(playerPath(player, "admin"), { action });

/**
 * Sends an action, and again under the same id while its fate is unknown. A refusal is thrown.
 * @param {string} player @param {"act" | "admin"} subject @param {object} request @returns {Promise<Reply>}
 */
export async function send(player, subject, request) {
  const body = { id: randomID(), ...request };
  for (let attempt = 1; ; attempt++) {
    try {
      return await post(playerPath(player, subject), body);
    } catch (error) {
      if (attempt === 3 || !hasCode(error, "unreachable", "unavailable", "rate_limited")) throw error;
      await delay(300 * attempt);
    }
  }
}

/**
 * Runs a step again and again until the signal ends it. A hidden tab rests.
 * @param {AbortSignal} signal @param {number} ms @param {() => Promise<boolean | void>} step returns true to stop
 */
export async function poll(signal, ms, step) {
  while (!signal.aborted) {
    if (!document.hidden && (await step())) return;
    await delay(ms);
  }
}
