// Short messages about things that have no other place in the window.

import { create } from "zustand";
import { toFailure } from "../backend";

const SHOWN_FOR = 12_000;
const CONFIRMED_FOR = 4000;
const MOST_SHOWN = 3;

export const useNotices = create(() => ({ notices: [] as { id: number; text: string }[] }));
let lastId = 0;

export function notify(text: string, shownFor = SHOWN_FOR) {
  const id = ++lastId;
  useNotices.setState(({ notices }) => ({
    notices: [...notices.filter((it) => it.text !== text), { id, text }].slice(-MOST_SHOWN),
  }));
  setTimeout(() => dismissNotice(id), shownFor);
}

/** Confirms what the person has just done. That needs only a glance, so it goes sooner. */
export function acknowledge(text: string) {
  notify(text, CONFIRMED_FOR);
}

export function notifyFailure(thrown: unknown) {
  notify(toFailure(thrown).message);
}

export function dismissNotice(id: number) {
  useNotices.setState(({ notices }) => ({ notices: notices.filter((it) => it.id !== id) }));
}
