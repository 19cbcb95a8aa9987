// The menu that a right-click has asked for. Menu.tsx draws it.

import { Copy, type LucideIcon } from "lucide-react";
import type { MouseEvent } from "react";
import { create } from "zustand";
import { copy } from "../../state/clipboard";
import { isTextField } from "../../state/typing";

export type MenuItem = { icon: LucideIcon; title: string; act: () => unknown };

type Point = Pick<MouseEvent, "clientX" | "clientY">;
type Opened = { label: string; items: MenuItem[]; anchor: { getBoundingClientRect(): DOMRect } };

export const useContextMenu = create<{ opened: Opened | null }>(() => ({ opened: null }));

export function openContextMenu({ clientX, clientY }: Point, label: string, items: MenuItem[]) {
  const anchor = { getBoundingClientRect: () => new DOMRect(clientX, clientY) };
  useContextMenu.setState({ opened: { label, items, anchor } });
}

/** WebKit's own menu stays only in a text field, where it has no Back and Reload. */
export function replaceBrowserMenu() {
  document.addEventListener("contextmenu", (event) => {
    if (isTextField(event.target)) return;
    const text = event.defaultPrevented ? "" : String(getSelection() ?? "");
    event.preventDefault();
    if (text === "") return;
    openContextMenu(event, "Text", [{ icon: Copy, title: "Copy", act: () => copy(text, "text") }]);
  });
}
