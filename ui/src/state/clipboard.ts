// Copying, with a word on how it went.

import { copyText } from "../backend";
import { acknowledge, notifyFailure } from "./notices";

/** `what` completes "Copied the …". Never rejects. */
export function copy(text: string, what: string): Promise<void> {
  return copyText(text).then(() => acknowledge(`Copied the ${what}`), notifyFailure);
}
