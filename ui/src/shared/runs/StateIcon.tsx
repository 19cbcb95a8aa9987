// Each state has a shape of its own, so that none is told by colour alone.

import {
  Ban,
  CircleArrowOutUpRight,
  CircleCheck,
  CircleDashed,
  CirclePause,
  CircleX,
  Clock,
  LoaderCircle,
  type LucideIcon,
  RotateCcw,
  TriangleAlert,
  Unplug,
} from "lucide-react";
import type { RunState, RunSummary } from "../../backend";
import { describeState } from "./words";

export const STATE_ICONS: Record<RunState, LucideIcon> = {
  starting: LoaderCircle,
  working: LoaderCircle,
  needs_input: CirclePause,
  completed: CircleCheck,
  failed: CircleX,
  cancelled: Ban,
  timed_out: Clock,
  interrupted: Unplug,
  lost: CircleDashed,
  handed_off: CircleArrowOutUpRight,
};

export function StateIcon({ run }: { run: RunSummary }) {
  const { word, tone } = describeState(run);
  const Icon = iconOf(run);
  return <Icon className={tone} role="img" aria-label={word} />;
}

function iconOf(run: RunSummary): LucideIcon {
  if (run.outcome?.toolError) return CircleX;
  if (run.needsPerson) return CirclePause;
  if (run.hold) return RotateCcw;
  return run.state === "completed" && run.refusedQuestion ? TriangleAlert : STATE_ICONS[run.state];
}
