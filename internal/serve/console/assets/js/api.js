// Calls to the console's API.
import { notify } from "./notice.js";

/** How long a quick request may take before it counts as unanswered. */
const timeout = 4000;
export const soon = () => AbortSignal.timeout(timeout);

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
  const address = new URL(`api/${path}`, location.origin + location.pathname);
  const { response, text } = await fetch(address, init).then(async (response) => ({ response, text: await response.text() })).catch(() => {
    throw new ApiError("unreachable", "The server does not answer. Check that idlewell serve is still running.");
  });
  const body = response.headers.get("Content-Type") === "application/json" ? JSON.parse(text) : null;
  if (body?.error) throw new ApiError(body.error.code, body.error.message);
  if (!response.ok || !body) throw new ApiError("unavailable", `The server gave no usable answer (status ${response.status}).`);
  return body;
}

/** @param {string} path @param {Record<string, string>} [query] @param {AbortSignal} [signal] */
export const get = (path, query, signal) => call(query ? `${path}?${new URLSearchParams(query)}` : path, { signal });

/** @param {string} path @param {object} body @param {AbortSignal} [signal] */
export const post = (path, body, signal) => call(path, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body), signal });

/** @param {string} player @param {string} what */
export const playerPath = (player, what) => `players/${encodeURIComponent(player)}/${what}`;

export const randomID = (bytes = 12) => [...crypto.getRandomValues(new Uint8Array(bytes))].map((b) => b.toString(16).padStart(2, "0")).join("");

/** @param {number} ms */
const delay = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** @param {unknown} error @param {string[]} codes */
export const hasCode = (error, ...codes) => error instanceof ApiError && codes.includes(error.code);

/** @param {string} player @param {"state" | "rules"} action @returns {Promise<Reply>} */
export const read = (player, action) => post(playerPath(player, "admin"), { action }, soon());

/**
 * Posts what is safe to repeat, again and again until its fate is known or the signal ends. A refusal is thrown.
 * @param {string} path @param {object} body @param {AbortSignal} [signal]
 */
export async function settle(path, body, signal) {
  for (let attempt = 1; ; attempt++) {
    try {
      // Each attempt may take longer, so that a request which is only slow gets its answer.
      const reply = await post(path, body, AbortSignal.timeout(timeout * attempt));
      notify(body);
      return reply;
    } catch (error) {
      if (signal?.aborted || !hasCode(error, "unreachable", "unavailable", "rate_limited")) {
        notify(body);
        throw error;
      }
      if (attempt > 1) notify(body, `Trying again: ${/** @type {ApiError} */ (error).message}`);
      await delay(Math.min(300 * attempt, 2000));
    }
  }
}

/**
 * Sends an action under one id, so that it counts once.
 * @param {string} player @param {"act" | "admin"} subject @param {object} request @param {AbortSignal} [signal] @returns {Promise<Reply>}
 */
export const send = (player, subject, request, signal) => settle(playerPath(player, subject), { id: randomID(), ...request }, signal);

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
