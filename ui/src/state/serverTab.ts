// The tab of the server's page, which the palette can open.

import { create } from "zustand";
import type { ServerId } from "../backend";
import { showView, useNavigation } from "./navigation";

export const SERVER_TABS = [
  "Tools",
  "Resources",
  "Prompts",
  "Roots",
  "Approval",
  "About",
  "Log",
] as const;
type ServerTab = (typeof SERVER_TABS)[number];

export const useServerTab = create<{ tab: ServerTab }>(() => ({ tab: "Tools" }));

useNavigation.subscribe(({ view }, before) => view !== before.view && chooseServerTab("Tools"));

export function chooseServerTab(tab: ServerTab) {
  useServerTab.setState({ tab });
}

export function showServerTab(server: ServerId, tab: ServerTab) {
  showView({ type: "server", server });
  chooseServerTab(tab);
}
