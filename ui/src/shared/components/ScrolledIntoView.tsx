// Something that appears at the foot of a dialog, where it would otherwise be out of sight.

import type { ReactNode } from "react";

function reveal(element: HTMLElement | null) {
  element?.scrollIntoView({ block: "nearest" });
}

export function ScrolledIntoView({ children }: { children: ReactNode }) {
  return (
    <div ref={reveal} className="stack">
      {children}
    </div>
  );
}
