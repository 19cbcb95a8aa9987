// A tinted box that says what needs attention, with the next step beside it.

import { CircleAlert, CirclePause, Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";

const ICONS = { ask: CirclePause, warn: TriangleAlert, bad: CircleAlert, info: Info };

type Props = { tone: keyof typeof ICONS; actions?: ReactNode; children: ReactNode };

export function Callout({ tone, actions, children }: Props) {
  const Icon = ICONS[tone];
  return (
    <div className={`callout callout-${tone}`} role={tone === "bad" ? "alert" : undefined}>
      <Icon />
      <div className="callout-text">{children}</div>
      {actions && <div className="row">{actions}</div>}
    </div>
  );
}
