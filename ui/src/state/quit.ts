// Quitting, which first asks if it could cost a run its work.

import { create } from "zustand";
import { execute, quit } from "../backend";
import { notifyFailure } from "./notices";

/** This is kept apart from the other dialogs, so that asking discards nothing typed into one. */
export const useQuit = create(() => ({ asking: false }));

export function requestQuit() {
  execute({ type: "previewQuit" })
    .then(({ harmed }) => (harmed.length > 0 ? askToQuit() : quit("endWork")), askToQuit)
    .catch(notifyFailure);
}

export function askToQuit() {
  useQuit.setState({ asking: true });
}

export function stopAsking() {
  useQuit.setState({ asking: false });
}
