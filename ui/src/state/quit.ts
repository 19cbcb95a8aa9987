// Quitting, which first asks if any run would not survive it.

import { create } from "zustand";
import { quit } from "../backend";
import { useEngine } from "./engine";
import { notifyFailure } from "./notices";

/** Apart from the other dialogs, so that asking does not discard what was typed into one. */
export const useQuit = create(() => ({ asking: false }));

export function requestQuit() {
  if ([...useEngine.getState().live.values()].some((run) => run.harmedByQuit)) askToQuit();
  else quit().catch(notifyFailure);
}

export function askToQuit() {
  useQuit.setState({ asking: true });
}

export function stopAsking() {
  useQuit.setState({ asking: false });
}
