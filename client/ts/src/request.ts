// Sends one request until it is answered.
import { createInbox } from "@nats-io/nats-core";
import { amounts } from "./decode.js";
import { Refusal, Unsettled } from "./errors.js";
import type { Link } from "./link.js";

// The wait for one reply starts short, so that a lost request costs little, and grows.
const FIRST_WAIT = 1_000;
const LONGEST_WAIT = 6_000;
const FIRST_PAUSE = 20;
const LONGEST_PAUSE = 1_000;
const MAX_REQUEST = 16 * 1024;
const NO_RESPONDERS = 503;

export interface Request {
  action: string;
  id?: string;
  [field: string]: string | boolean | undefined;
}

export interface Reply {
  text: string;
  parts?: number;
  error?: { code: string; message: string; missing?: unknown };
  events?: unknown;
  state?: unknown;
  forecast?: unknown;
  duplicate?: boolean;
}

/** Every sending has the same bytes, and so the same id. The deadline is on the clock of `performance.now`. */
export async function settle(link: Link, request: Request, deadline: number): Promise<Reply> {
  const body = new TextEncoder().encode(JSON.stringify(request));
  if (body.length > MAX_REQUEST) throw new Refusal("bad_request", "the request is above the limit of 16 KiB");
  const left = () => deadline - performance.now();
  let cause: unknown = new Error("earlier actions took all of the time");
  let wait = FIRST_WAIT;
  for (let pause = FIRST_PAUSE; !link.isClosed() && left() > 0; pause = Math.min(2 * pause, LONGEST_PAUSE)) {
    try {
      const reply = await ask(link, body, Math.min(wait, left()));
      if (!reply.error) return reply;
      throw new Refusal(reply.error.code, reply.error.message, amounts(reply.error.missing));
    } catch (error) {
      if (!(error instanceof Refusal)) wait = Math.min(2 * wait, LONGEST_WAIT);
      else if (error.code !== "unavailable" && error.code !== "rate_limited") throw error;
      cause = error;
    }
    await link.rest(Math.min(pause, left()));
  }
  throw new Unsettled(request.id, link.isClosed() ? new Error("the player is closed") : cause);
}

/** Each sending has an inbox of its own, so that the parts of two replies cannot mix. */
async function ask(link: Link, body: Uint8Array, wait: number): Promise<Reply> {
  const connection = link.connection;
  if (!connection) throw new Error("not connected");
  const inbox = connection.subscribe(createInbox(link.inboxPrefix));
  const giveUp = () => inbox.unsubscribe();
  let timer = setTimeout(giveUp, wait);
  try {
    connection.publish(link.subject("act"), body, { reply: inbox.getSubject() });
    const decoder = new TextDecoder();
    let text = "";
    let parts = 0;
    for await (const message of inbox) {
      if (message.headers?.code === NO_RESPONDERS) throw new Refusal("unavailable", "no worker serves this game");
      if (parts === 0) {
        const first = parse(message.string());
        if (!first.parts) return first;
        parts = first.parts;
      } else {
        text += decoder.decode(message.data, { stream: --parts > 0 });
        if (parts === 0) return parse(text);
      }
      clearTimeout(timer);
      timer = setTimeout(giveUp, LONGEST_WAIT);
    }
    throw new Error("no reply came");
  } finally {
    clearTimeout(timer);
    giveUp();
  }
}

function parse(text: string): Reply {
  return { ...(JSON.parse(text) as object), text };
}
