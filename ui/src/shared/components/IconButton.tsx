// A button that shows only an icon, and so needs its name said.

import type { LucideIcon } from "lucide-react";

type Props = { icon: LucideIcon; label: string; onClick: () => void };

export function IconButton({ icon: Icon, label, onClick }: Props) {
  return (
    <button type="button" className="icon" aria-label={label} title={label} onClick={onClick}>
      <Icon />
    </button>
  );
}
