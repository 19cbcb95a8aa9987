// Marks the open run as seen, if it went wrong, once the window has the person's attention.

import { useEffect } from "react";
import type { RunSummary } from "../../../backend";
import { markSeen } from "../../../state/unseen";

export function useMarkSeen(run: RunSummary | undefined) {
  const problem = run?.wentWrong ? run.id : null;
  useEffect(() => {
    if (problem === null) return undefined;
    const mark = () => markSeen(problem);
    if (document.hasFocus()) mark();
    else window.addEventListener("focus", mark, { once: true });
    return () => window.removeEventListener("focus", mark);
  }, [problem]);
}
