// Sends one request until it is answered.
import { createInbox, type Msg, type Subscription } from "@nats-io/nats-core";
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
  device?: string;
  since?: unknown;
}

export interface WireError {
  code: string;
  message: string;
  missing?: unknown;
  index?: number;
}

export interface WireResult {
  error?: WireError;
  events?: unknown[];
  duplicate?: boolean;
}

export interface Reply extends WireResult {
  text: string;
  parts?: number;
  results?: WireResult[];
  state?: unknown;
  forecast?: unknown;
  board?: unknown;
}

export function refusalOf({ code, message, missing, index }: WireError): Refusal {
  return new Refusal(code, message, amounts(missing), index);
}

/** Every sending has the same bytes, and so the same id. The deadline is on the clock of `performance.now`. */
export async function settle(link: Link, request: Request, deadline: number): Promise<Reply> {
  const body = new TextEncoder().encode(JSON.stringify(request));
  if (body.length > MAX_REQUEST) throw new Refusal("bad_request", "the request is above the limit of 16 KiB");
  const left = () => deadline - performance.now();
  const exchange = new Exchange(link, body);
  let cause: unknown = new Error("earlier actions took all of the time");
  let wait = FIRST_WAIT;
  try {
    for (let pause = FIRST_PAUSE; !link.isClosed() && left() > 0; pause = Math.min(2 * pause, LONGEST_PAUSE)) {
      const reply = await exchange.ask(Math.min(wait, left()));
      if (reply && !isPassing(reply)) {
        if (reply.error) throw refusalOf(reply.error);
        return reply;
      }
      if (!reply && link.connection) wait = Math.min(2 * wait, LONGEST_WAIT);
      cause = reply?.error ? refusalOf(reply.error) : new Error(link.connection ? "no reply came" : "not connected");
      await link.rest(Math.min(pause, left()));
    }
  } finally {
    exchange.close();
  }
  throw new Unsettled(request.id, link.isClosed() ? new Error("the player is closed") : cause);
}

function isPassing({ error }: Reply): boolean {
  return error?.code === "unavailable" || error?.code === "rate_limited";
}

/** The server remembers no refusal, so another sending of a refused request may yet be accepted. */
function isRefused({ error, results }: Reply): boolean {
  return error !== undefined || results?.every((result) => result.error) === true;
}

/** Hears the replies to all sendings of one request. */
class Exchange {
  readonly #link: Link;
  readonly #body: Uint8Array;
  /** Each sending has an inbox of its own, so that the parts of two replies cannot mix. */
  #inboxes: Subscription[] = [];
  #accepted: Reply | undefined;
  #listener: { finish(reply: Reply | undefined): void; waitLonger(otherwise?: Reply): void } | undefined;

  constructor(link: Link, body: Uint8Array) {
    this.#link = link;
    this.#body = body;
  }

  /** Sends the request again, and gives the reply that counts, or none after a time or when the connection is lost. */
  ask(wait: number): Promise<Reply | undefined> {
    if (this.#accepted || !this.#send()) return Promise.resolve(this.#accepted);
    return new Promise((resolve) => {
      let refusal: Reply | undefined;
      const finish = (reply: Reply | undefined) => {
        clearTimeout(timer);
        off();
        this.#listener = undefined;
        resolve(reply);
      };
      const giveUp = () => {
        this.#link.probe();
        finish(refusal);
      };
      const waitLonger = (otherwise?: Reply) => {
        refusal = otherwise ?? refusal;
        clearTimeout(timer);
        timer = setTimeout(giveUp, LONGEST_WAIT);
      };
      let timer = setTimeout(giveUp, wait);
      const off = this.#link.on("status", () => finish(undefined));
      this.#listener = { finish, waitLonger };
    });
  }

  close(): void {
    for (const inbox of this.#inboxes.splice(0)) inbox.unsubscribe();
  }

  #send(): boolean {
    const connection = this.#link.connection;
    if (!connection || connection.isClosed()) return false;
    const join = partJoiner();
    const inbox = connection.subscribe(createInbox(this.#link.inboxPrefix), {
      callback: (error, message) => {
        if (error) return;
        this.#link.noteLife();
        const reply = join(message);
        if (reply) this.#hear(reply, inbox);
        else this.#listener?.waitLonger();
      },
    });
    this.#inboxes.push(inbox);
    connection.publish(this.#link.subject("act"), this.#body, { reply: inbox.getSubject() });
    return true;
  }

  #hear(reply: Reply, inbox: Subscription): void {
    const isLatest = inbox === this.#inboxes.at(-1);
    inbox.unsubscribe();
    if (!isRefused(reply)) this.#accepted ??= reply;
    if (this.#accepted || isLatest) this.#listener?.finish(this.#accepted ?? reply);
    else if (!isPassing(reply)) this.#listener?.waitLonger(reply);
  }
}

/** Returns a function that takes the messages of one inbox, and gives the reply with its last part. */
function partJoiner(): (message: Msg) => Reply | undefined {
  const decoder = new TextDecoder();
  let text = "";
  let parts = 0;
  return (message) => {
    if (message.headers?.code === NO_RESPONDERS) return unavailable("no worker serves this game");
    if (parts > 0) {
      text += decoder.decode(message.data, { stream: --parts > 0 });
      return parts > 0 ? undefined : parse(text);
    }
    const first = parse(message.string());
    parts = first.parts ?? 0;
    return parts > 0 ? undefined : first;
  };
}

function unavailable(message: string): Reply {
  return { text: "", error: { code: "unavailable", message } };
}

function parse(text: string): Reply {
  try {
    return { ...(JSON.parse(text) as object), text };
  } catch {
    return unavailable("a part of the reply was lost");
  }
}
