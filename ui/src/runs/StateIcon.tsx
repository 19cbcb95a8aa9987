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
  Unplug,
} from "lucide-react";
import type { RunState, RunSummary } from "../backend";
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
  const held = run.hold && run.state !== "needs_input";
  const Icon = run.outcome?.toolError ? CircleX : held ? RotateCcw : STATE_ICONS[run.state];
  return <Icon className={tone} role="img" aria-label={word} />;
}
