// Asks for states that leave out what is known, and makes them whole again.
import { mapValues } from "./decode.js";
import { settle, type Reply, type Request } from "./request.js";
import type { Link } from "./link.js";

type Json = Record<string, unknown>;

export class Changes {
  readonly #link: Link;
  /** The state that came with the last accepted action, as JSON. Only such a one is the same for all who name its version. */
  #base: Json | undefined;

  constructor(link: Link) {
    this.#link = link;
    // After an outage a version may stand for another state, as a backup may have been restored.
    link.on("status", () => (this.#base = undefined));
  }

  /** Is `settle` for a request whose reply has a state. That is whole. */
  async settle(request: Request, deadline: number): Promise<Reply> {
    const base = this.#base;
    const reply = await settle(this.#link, { ...request, since: base?.version }, deadline);
    if (isObject(reply.state) && "since" in reply.state) reply.state = merge(base, { ...reply.state, since: null });
    const isAccepted = [reply, ...(reply.results ?? [])].some((result) => result.events);
    if (isAccepted && !reply.duplicate && isObject(reply.state)) this.#base = reply.state;
    return reply;
  }
}

function isObject(value: unknown): value is Json {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Applies a JSON merge patch (RFC 7386), and changes neither argument. */
function merge(target: unknown, patch: unknown): unknown {
  if (!isObject(patch)) return patch;
  const merged = mapValues(isObject(target) ? target : {}, (value) => value);
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) Reflect.deleteProperty(merged, key);
    else merged[key] = merge(merged[key], value);
  }
  return merged;
}
