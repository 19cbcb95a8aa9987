import { setTimeout as sleep } from "node:timers/promises";

export const LONGEST_WAIT = 60_000;
const PAUSE_BETWEEN_CHECKS = 50;

type Nothing = undefined | false;

/** Polls until the check gives something. One that throws ends the wait. */
export async function until<T>(what: string, check: () => T | Nothing | Promise<T | Nothing>) {
  for (const since = Date.now(); Date.now() - since < LONGEST_WAIT; ) {
    const value = await check();
    if (value) return value;
    await sleep(PAUSE_BETWEEN_CHECKS);
  }
  throw new Error(`Waited a minute for ${what}.`);
}
