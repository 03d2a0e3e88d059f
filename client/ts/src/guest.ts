import { SignInError } from "./errors.js";
import type { TokenSource } from "./link.js";

const SIGN_IN_TIMEOUT = 15_000;
export const SECRET_KEY = "idlewell.secret";

/** Signs in at a server's `/guest` URL. The same secret always gives the same player. */
export function guestToken(url: string | URL, secret: string): TokenSource {
  return async () => {
    const response = await fetch(url, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ secret }),
      signal: AbortSignal.timeout(SIGN_IN_TIMEOUT),
    });
    if (!response.ok) throw new SignInError(response.status, (await response.text()).trim().slice(0, 200));
    return ((await response.json()) as { token: string }).token;
  };
}

/** Returns this device's secret, which it makes and stores the first time. Whoever has it is the player. */
export function deviceSecret(
  storage: { getItem(key: string): string | null; setItem(key: string, value: string): void } = localStorage,
  key = SECRET_KEY,
): string {
  let secret = storage.getItem(key);
  if (secret === null) {
    secret = newSecret();
    storage.setItem(key, secret);
  }
  return secret;
}

export function newSecret(): string {
  return Array.from(crypto.getRandomValues(new Uint8Array(32)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}
