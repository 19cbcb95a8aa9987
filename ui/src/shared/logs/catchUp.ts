// Reads the events that are not known yet, page by page.

import type { EngineEvent, Seq } from "../../backend";

/** Stops at the time `until`, since a busy run may have another event at every asking. */
export async function catchUp(
  known: EngineEvent[],
  readPage: (after: Seq | null) => Promise<EngineEvent[]>,
  until: number,
): Promise<EngineEvent[]> {
  let events = known;
  for (;;) {
    const page = await readPage(events.at(-1)?.seq ?? null);
    const last = page.at(-1);
    if (!last) return events;
    events = events.concat(page);
    if (last.at >= until) return events;
  }
}
