// Launches that are watched on the screen. WebDriver would change a launch, so it serves only once,
// to learn what the screen should come to show.

import { setTimeout as sleep } from "node:timers/promises";
import { readPatch } from "./desktop.ts";
import { Page } from "./page.ts";
import { scoped, start, until } from "./processes.ts";

/** The overview's axis moves on this often, after which the screen is no longer what was learnt. */
const AXIS_STEP = 300_000;
const ALL_LAUNCHES = 60_000;

/** Gives a way to launch a program that resolves once `selector` is on the screen. */
export async function launcher(program: string, selector: string, env: NodeJS.ProcessEnv) {
  const untilAxisMoves = AXIS_STEP - (Date.now() % AXIS_STEP);
  if (untilAxisMoves < ALL_LAUNCHES) await sleep(untilAxisMoves);
  const wanted = await scoped(async () => {
    const page = await Page.inWebKit(program, env);
    await until(selector, () => page.run((it) => !!document.querySelector(it), selector));
    return until("the screen to come to rest", async () => {
      const before = readPatch();
      await sleep(500);
      const isBlank = before.subarray(4).equals(before.subarray(0, -4));
      return !isBlank && before.equals(readPatch()) ? before : undefined;
    });
  });
  return async () => {
    await until("the last window to go", () => !readPatch().equals(wanted));
    const since = performance.now();
    const { pid } = start([program], env);
    await until(`${selector} on the screen`, () => readPatch().equals(wanted), 5);
    return { pid, time: performance.now() - since };
  };
}
