// A button that shows only an icon, and so needs its name said.

import type { LucideIcon } from "lucide-react";
import { Tip } from "./Tip";

type Props = { icon: LucideIcon; label: string; onClick: () => void };

export function IconButton({ icon: Icon, label, onClick }: Props) {
  return (
    <Tip text={label}>
      <button type="button" className="icon" aria-label={label} onClick={onClick}>
        <Icon />
      </button>
    </Tip>
  );
}
