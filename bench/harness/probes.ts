// These run in the page, where `Page.run` defines them under the same names. So each may use only
// the others and the page's globals.

/** From tests/support/find.js. */
declare function find(selector: string, name: string): HTMLElement | string[];
declare const window: Window & { gaps: { longest: number; last: number; frame: number } };

export function frame(): Promise<number> {
  return new Promise(requestAnimationFrame);
}

/** Waits for the first frame that has something, and then for the next, by when it is painted. */
export async function painted<T>(look: () => T): Promise<NonNullable<T>> {
  for (;;) {
    await frame();
    const found = look();
    if (found) return frame().then(() => found);
  }
}

export function named(selector: string, name: string): Promise<HTMLElement> {
  return painted(() => {
    const found = find(selector, name);
    return Array.isArray(found) ? undefined : found;
  });
}

export function holds(selector: string, text: string): boolean {
  return document.querySelector(selector)?.textContent?.includes(text) ?? false;
}

export function watchGaps() {
  const gaps = { longest: 0, last: performance.now(), frame: 0 };
  window.gaps = gaps;
  (function onFrame() {
    const now = performance.now();
    gaps.longest = Math.max(gaps.longest, now - gaps.last);
    gaps.last = now;
    gaps.frame = requestAnimationFrame(onFrame);
  })();
}

/** The longest time between two frames since `watchGaps`. */
export async function longestGap(): Promise<number> {
  await frame();
  cancelAnimationFrame(window.gaps.frame);
  return window.gaps.longest;
}

/** From a click on `button` until `selector` is painted with `text` in it. */
export async function timeCall(button: string, selector: string, text: string) {
  const pressed = await named("button", button);
  watchGaps();
  const since = performance.now();
  pressed.click();
  await painted(() => holds(selector, text));
  const time = performance.now() - since;
  // A freeze just after the first paint counts too.
  await new Promise((resolve) => setTimeout(resolve, 300));
  return { time, gap: await longestGap() };
}
