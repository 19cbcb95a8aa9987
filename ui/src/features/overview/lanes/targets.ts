// What a lane or a mark is called, and where a click on it leads.

import { queryOptions } from "@tanstack/react-query";
import { type Caller, execute, type Lane, type Mark, type Period } from "../../../backend";
import { folderName } from "../../../shared/runs/words";
import { clip } from "../../../shared/text/text";
import { selectRun, showRuns } from "../../../state/navigation";
import { notifyFailure } from "../../../state/notices";
import { queryClient } from "../../../state/queries";

export function describeCaller(caller: Caller): string {
  switch (caller.type) {
    case "person":
      return "you";
    case "agent":
      return `${clip(caller.client, 60)} · ${folderName(caller.folder)}`;
    case "several":
      return `${caller.count} callers`;
  }
}

export function showLane({ serverId, caller }: Lane, period: Period) {
  const agent = caller.type === "agent" ? { client: caller.client, folder: caller.folder } : {};
  showRuns({ server: serverId, period, byPerson: caller.type === "person", ...agent });
}

export function markedRunQuery({ run: number, to, waitingSince }: Mark) {
  return queryOptions({
    queryKey: ["markedRun", number, to, waitingSince],
    queryFn: () => execute({ type: "findMarkedRun", number }),
  });
}

export function showMark(lane: Lane, mark: Mark) {
  if (mark.runs > 1) return showLane(lane, { from: mark.from, to: (mark.to ?? Date.now()) + 1 });
  queryClient
    .fetchQuery(markedRunQuery(mark))
    .then((run) => run && selectRun(run.id), notifyFailure);
}
