// Turns the protocol's JSON into the package's types: amounts become bigints, and maps that were left out become empty.
import { parseAmount, type Amount } from "./amount.js";

export type Decoder<T> = (json: unknown) => T;

type Plain = string | number | boolean | string[] | number[] | undefined;

/** A decoder for each field that JSON.parse does not already give in its final form. */
type Fields<T> = { [K in keyof T as T[K] extends Plain ? never : K]-?: Decoder<T[K]> };

export const amount: Decoder<Amount> = (json) => parseAmount((json ?? "0") as string);

export const signedAmount: Decoder<Amount> = (json) => {
  const text = json as string;
  return text.startsWith("-") ? -parseAmount(text.slice(1)) : parseAmount(text);
};

export const anyJson: Decoder<unknown> = (json) => json;

export function optional<T>(decode: Decoder<T>): Decoder<T | undefined> {
  return (json) => (json === undefined || json === null ? undefined : decode(json));
}

export function list<T>(decode: Decoder<T>): Decoder<T[]> {
  return (json) => ((json ?? []) as unknown[]).map(decode);
}

/** A map has no prototype, as `constructor` and `__proto__` are valid ids. */
export function mapValues<A, B>(from: Record<string, A>, change: (value: A, id: string) => B): Record<string, B> {
  const to = Object.create(null) as Record<string, B>;
  for (const [id, value] of Object.entries(from)) to[id] = change(value, id);
  return to;
}

export function map<T>(decode: Decoder<T>): Decoder<Record<string, T>> {
  return (json) => mapValues((json ?? {}) as Record<string, unknown>, decode);
}

export const amounts = map(amount);

/** Other fields, including those of later releases, pass through. */
export function object<T>(fields: Fields<T>): Decoder<T> {
  return (json) => {
    const result = { ...(json as Record<string, unknown>) };
    for (const [key, decode] of Object.entries(fields as Record<string, Decoder<unknown>>)) {
      const value = decode(result[key]);
      if (value !== undefined) result[key] = value;
    }
    return result as T;
  };
}
