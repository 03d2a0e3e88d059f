export interface Claims {
  game: string;
  player: string;
  /** Unix milliseconds. */
  expires: number;
}

/** Reads whom a token names. Only the server checks its signature. */
export function readClaims(token: string): Claims {
  let claims: { aud?: unknown; sub?: unknown; exp?: unknown };
  try {
    claims = { ...(JSON.parse(atob((token.split(".")[1] ?? "").replaceAll("-", "+").replaceAll("_", "/"))) as object) };
  } catch {
    throw new TypeError("the token is not a JWT");
  }
  const game: unknown = Array.isArray(claims.aud) ? claims.aud[0] : claims.aud;
  if (typeof game !== "string" || typeof claims.sub !== "string" || typeof claims.exp !== "number") {
    throw new TypeError("the token needs the claims aud (the game), sub (the player) and exp");
  }
  return { game, player: claims.sub, expires: claims.exp * 1000 };
}
