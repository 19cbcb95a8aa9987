// The runs that are read before the window is first drawn.

import { rememberRuns } from "../../../state/engine";
import { EVERY_RUN, partOf } from "./filter";
import { listRuns } from "./history";

/** This many rows fill a tall window. */
const FIRST_ROWS = 30;

/** Lets the window's first drawing have rows in it. */
export async function readNewestRuns() {
  rememberRuns(await listRuns(partOf({ ...EVERY_RUN, limit: FIRST_ROWS }, "ended")));
}
