// A short list of actions, under a button or at a right-click.

import { Menu as Base } from "@base-ui/react/menu";
import { Copy, Ellipsis, type LucideIcon } from "lucide-react";
import { type MouseEvent, useState } from "react";
import { create } from "zustand";
import { copy } from "../../state/clipboard";
import { notifyFailure } from "../../state/notices";
import { isTextField } from "../../state/typing";
import { popupLayer } from "./popupLayer";
import { Tip } from "./Tip";

export type MenuItem = { icon: LucideIcon; title: string; act: () => unknown };

export function MenuButton({ label, items }: { label: string; items: MenuItem[] }) {
  // Opening must draw it anew, since the dialog that was on top at its last drawing may be gone.
  const [isOpen, setOpen] = useState(false);
  return (
    <Base.Root open={isOpen} onOpenChange={setOpen}>
      <Tip text={label}>
        <Base.Trigger className="menu-button" aria-label={label}>
          <Ellipsis />
        </Base.Trigger>
      </Tip>
      <List label={label} items={items} align="end" sideOffset={4} />
    </Base.Root>
  );
}

type Point = Pick<MouseEvent, "clientX" | "clientY">;
type Opened = { label: string; items: MenuItem[]; anchor: { getBoundingClientRect(): DOMRect } };

const useContextMenu = create<{ opened: Opened | null }>(() => ({ opened: null }));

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

/** The one place where every right-click's menu is drawn. */
export function ContextMenu() {
  const opened = useContextMenu((state) => state.opened);
  if (!opened) return null;
  return (
    <Base.Root open onOpenChange={(open) => open || useContextMenu.setState({ opened: null })}>
      <List {...opened} align="start" sideOffset={2} alignOffset={2} />
    </Base.Root>
  );
}

type ListProps = Base.Positioner.Props & { label: string; items: MenuItem[] };

function List({ label, items, ...place }: ListProps) {
  return (
    <Base.Portal container={popupLayer()}>
      <Base.Positioner className="popup-place" positionMethod="fixed" {...place}>
        <Base.Popup className="popup" aria-label={label}>
          {items.map(({ icon: Icon, title, act }) => (
            <Base.Item key={title} className="popup-item" onClick={() => actOnceClosed(act)}>
              <Icon className="dim" />
              {title}
            </Base.Item>
          ))}
        </Base.Popup>
      </Base.Positioner>
    </Base.Portal>
  );
}

/** Waits until the menu has given the focus back, so that a dialog which opens returns it there. */
function actOnceClosed(act: MenuItem["act"]) {
  new Promise((closed) => setTimeout(closed)).then(act).catch(notifyFailure);
}
