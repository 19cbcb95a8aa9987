// A button that opens a short list of actions.

import { Ellipsis, type LucideIcon } from "lucide-react";
import { type KeyboardEvent, useEffect, useRef, useState } from "react";

export type MenuItem = { icon: LucideIcon; title: string; act: () => void };

export function Menu({ label, items }: { label: string; items: MenuItem[] }) {
  const [open, setOpen] = useState(false);
  const opener = useRef<HTMLButtonElement>(null);
  const menu = useRef<HTMLDivElement>(null);

  useEffect(() => {
    if (!open) return undefined;
    menu.current?.querySelector("button")?.focus();
    const closeIfOutside = ({ target }: Event) => {
      if (target instanceof Node && !menu.current?.parentElement?.contains(target)) setOpen(false);
    };
    const listening = new AbortController();
    for (const type of ["pointerdown", "focusin"]) {
      document.addEventListener(type, closeIfOutside, { signal: listening.signal });
    }
    return () => listening.abort();
  }, [open]);

  function close() {
    setOpen(false);
    opener.current?.focus();
  }

  function onKeyDown(event: KeyboardEvent) {
    const buttons = [...event.currentTarget.querySelectorAll("button")];
    const current = buttons.findIndex((button) => button.matches(":focus"));
    const targets = { ArrowDown: current + 1, ArrowUp: current - 1, Home: 0, End: -1 };
    if (event.key in targets) {
      event.preventDefault();
      buttons.at(targets[event.key as keyof typeof targets] % buttons.length)?.focus();
    }
    if (event.key === "Escape" || event.key === "Tab") close();
  }

  return (
    <div className="menu-anchor">
      <button
        ref={opener}
        type="button"
        aria-label={label}
        title={open ? undefined : label}
        aria-haspopup="menu"
        aria-expanded={open}
        onClick={() => setOpen(!open)}
      >
        <Ellipsis />
      </button>
      {open && (
        <div ref={menu} className="menu" role="menu" aria-label={label} onKeyDown={onKeyDown}>
          {items.map(({ icon: Icon, title, act }) => (
            <button
              key={title}
              type="button"
              role="menuitem"
              className="row"
              tabIndex={-1}
              onClick={() => {
                close();
                act();
              }}
            >
              <Icon className="dim" />
              {title}
            </button>
          ))}
        </div>
      )}
    </div>
  );
}
