// A retention limit as it is typed, and in words.

import type { Retention } from "../../backend";
import { counted, formatCount } from "../../shared/text/text";

const LARGEST = 1_000_000_000;

/** Blank is no limit. `what` names the field in an error. */
export function parseLimit(text: string, what: string): number | null {
  const written = text.trim();
  if (written === "") return null;
  const limit = Number(written);
  if (!/^\d+$/.test(written) || limit < 1 || limit > LARGEST) {
    throw new Error(`${what}: write a whole number from 1 to ${formatCount(LARGEST)}, or nothing.`);
  }
  return limit;
}

export function describeRetention({ days, runs }: Retention): string {
  if (days === null && runs === null) return "Every run is kept.";
  const which = runs === null ? "ended runs" : `the last ${counted(runs, "ended run")}`;
  return `Keeping ${which}${days === null ? "" : ` for ${counted(days, "day")}`}.`;
}
