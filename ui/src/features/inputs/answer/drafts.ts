// What was entered for each open input. It outlives the dialog and a reload of the page, but is
// never written to disk, since it may be a secret that the person decides not to send.

import { useState } from "react";
import { create } from "zustand";
import type { InputId } from "../../../backend";
import { packDraft, unpackDraft } from "../../../shared/forms/pack";
import { useEngine } from "../../../state/engine";

type Parts = { answer?: unknown; rule?: unknown };
type Drafts = Record<InputId, Parts | undefined>;

const STORED_AS = "drafts";

const useDrafts = create<Drafts>(() => {
  try {
    return unpackDraft(sessionStorage.getItem(STORED_AS) ?? packDraft({})) as Drafts;
  } catch {
    return {};
  }
});

useDrafts.subscribe((drafts) => {
  try {
    sessionStorage.removeItem(STORED_AS);
    sessionStorage.setItem(STORED_AS, packDraft(drafts));
  } catch {
    // Too much to store. It is still here until the page is reloaded.
  }
});

useEngine.subscribe(({ inputs, snapshots }, before) => {
  if (inputs === before.inputs && snapshots === before.snapshots) return;
  const drafts = Object.entries(useDrafts.getState());
  const open = drafts.filter(([input]) => inputs.some(({ id }) => id === input));
  if (open.length < drafts.length) useDrafts.setState(Object.fromEntries(open), true);
});

/** Like `useState`. Its setter also works once the dialog has been put off. */
export function useDraft<T>(
  input: InputId,
  start: () => T,
  part: keyof Parts = "answer",
): [T, (draft: T) => void] {
  const [first] = useState(start);
  const kept = useDrafts((drafts) => drafts[input]?.[part]) as T | undefined;
  const keep = (draft: T) =>
    useDrafts.setState((drafts) => ({ [input]: { ...drafts[input], [part]: draft } }));
  return [kept === undefined ? first : kept, keep];
}
