// Saving through the system's dialog, under a name that a server cannot make harmful.

import { saveFile } from "../../backend";
import { notify, notifyFailure } from "../../state/notices";
import { safeFileName } from "../text/text";

export type Content = Parameters<typeof saveFile>[1];

/** A notice says where it went, or why it did not. */
export async function save(name: string, content: Content) {
  try {
    const path = await saveFile(safeFileName(name), content);
    if (path !== null) notify(`Saved to ${path}`);
  } catch (thrown) {
    notifyFailure(thrown);
  }
}
