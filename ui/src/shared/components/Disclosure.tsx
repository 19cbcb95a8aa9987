// A folded section, whose content is not drawn until it is opened.

import { type ReactNode, useState } from "react";

type Props = { title: string; startOpen?: boolean; children: ReactNode };

export function Disclosure({ title, startOpen = false, children }: Props) {
  const [open, setOpen] = useState(startOpen);
  return (
    <details open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{title}</summary>
      {open && <div className="stack disclosed">{children}</div>}
    </details>
  );
}
