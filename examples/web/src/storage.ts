import type { DeviceStorage } from "@idlewell/client";

/** Gives `localStorage`, or undefined where the browser blocks it. */
export function findStorage(): DeviceStorage | undefined {
  try {
    localStorage.setItem("idlewell.works", "yes");
    return localStorage;
  } catch {
    return undefined;
  }
}

/** Gives a storage that ends with the page. */
export function passingStorage(): DeviceStorage {
  const values = new Map<string, string>();
  return { getItem: (key) => values.get(key) ?? null, setItem: (key, value) => values.set(key, value) };
}
