// A run's tab that is asked for from outside its page. Running the call again carries it along.

import { create } from "zustand";
import type { RunId } from "../backend";

type Asked = { run: RunId; tab: "Compare" | "Logs" };

export const useRunTab = create<{ asked: Asked | null }>(() => ({ asked: null }));

export function askForTab(asked: Asked | null) {
  useRunTab.setState({ asked });
}
