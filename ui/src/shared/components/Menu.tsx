// A short list of actions, under a button or at a right-click.

import { Menu as Base } from "@base-ui/react/menu";
import { Ellipsis } from "lucide-react";
import { useState } from "react";
import { notifyFailure } from "../../state/notices";
import { type MenuItem, useContextMenu } from "./contextMenu";
import { popupLayer } from "./popupLayer";
import { Tip } from "./Tip";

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
