// The run that is open. An ended one may be known only from its own reading.

import type { EngineEvent, RunDetail, RunId, RunSummary } from "../backend";
import { useEngine } from "./engine";
import { findRun } from "./engineState";
import { useNavigation } from "./navigation";
import { queryClient } from "./queries";

export type RunReading = {
  detail: RunDetail;
  events: EngineEvent[];
  /** The revision up to which no event is missing. */
  completeAt?: number;
};

export function runKey(run: RunId | null) {
  return ["run", run] as const;
}

export function selectedRun(): RunSummary | undefined {
  const { run } = useNavigation.getState();
  return (
    findRun(useEngine.getState(), run) ??
    queryClient.getQueryData<RunReading>(runKey(run))?.detail.summary
  );
}
