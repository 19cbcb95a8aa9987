// Steps through a few things that are shown one at a time. With only one, it shows nothing.

import { ChevronLeft, ChevronRight } from "lucide-react";
import { IconButton } from "./IconButton";

type Props = { noun: string; index: number; count: number; onTurn: (index: number) => void };

export function Pager({ noun, index, count, onTurn }: Props) {
  if (count < 2) return null;
  const turn = (step: number) => onTurn((index + step + count) % count);
  return (
    <div className="row pager dim">
      <IconButton icon={ChevronLeft} label={`Previous ${noun}`} onClick={() => turn(-1)} />
      <span className="figure">
        {index + 1} of {count}
      </span>
      <IconButton icon={ChevronRight} label={`Next ${noun}`} onClick={() => turn(1)} />
    </div>
  );
}
