import { formatShort, ONE, type Amounts, type Effect } from "@idlewell/client";

export function name(id: string): string {
  return id.charAt(0).toUpperCase() + id.slice(1).replaceAll("_", " ");
}

export function amounts(entries: Amounts): string[] {
  return Object.entries(entries).map(([id, amount]) => `${formatShort(amount)} ${id}`);
}

export function duration(milliseconds: number): string {
  if (milliseconds > 0 && milliseconds < 1000) return `${Math.floor(milliseconds / 100) / 10}s`;
  const seconds = Math.max(0, Math.floor(milliseconds / 1000));
  const minutes = Math.floor(seconds / 60);
  if (minutes >= 60) return `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
  if (minutes === 0) return `${seconds}s`;
  return seconds % 60 ? `${minutes}m ${seconds % 60}s` : `${minutes}m`;
}

export function effects(list: Effect[]): string {
  return list.flatMap((effect) => [
    effect.automate && `Runs ${effect.target?.map(name).join(", ") ?? "everything"} for you`,
    effect.speed !== ONE && `Speed ×${formatShort(effect.speed)}`,
    effect.payout !== ONE && `Payout ×${formatShort(effect.payout)}`,
    effect.bonus > 0n && `Payout +${formatShort(effect.bonus * 100n)}%`,
  ]).filter(Boolean).join(" · ");
}
