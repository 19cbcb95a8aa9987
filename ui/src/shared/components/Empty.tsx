// What stands in for an empty view, and says how to fill it.

import type { ReactNode } from "react";

export function Empty({ title, children }: { title: string; children?: ReactNode }) {
  return (
    <div className="empty">
      <strong>{title}</strong>
      {children && <p className="dim">{children}</p>}
    </div>
  );
}
