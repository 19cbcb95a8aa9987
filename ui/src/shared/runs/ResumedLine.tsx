// What became of the runs that were live when Taskwatch last stopped.

import { RotateCcw, X } from "lucide-react";
import { execute } from "../../backend";
import { useEngine } from "../../state/engine";
import { notifyFailure } from "../../state/notices";
import { IconButton } from "../components/IconButton";
import { describeResumed } from "./words";

export function ResumedLine() {
  const text = useEngine((engine) => describeResumed(engine.overview.resumed));
  if (!text) return null;
  const dismiss = () => execute({ type: "dismissResumed" }).catch(notifyFailure);
  return (
    <div className="line row" role="status">
      <RotateCcw />
      <span className="grow">{text}</span>
      <IconButton icon={X} label="Dismiss" onClick={dismiss} />
    </div>
  );
}
