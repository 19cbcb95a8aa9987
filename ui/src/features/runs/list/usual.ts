// How a working run with no total compares with its tool's history.

import { useQuery } from "@tanstack/react-query";
import { execute, type RunSummary, type UsualTime } from "../../../backend";
import { percent } from "../../../shared/runs/words";
import { MINUTE } from "../../../shared/text/time";

export function useUsualTime(
  run: RunSummary,
  now: number,
): (UsualTime & { isSlow: boolean }) | null {
  const { serverId: server, tool } = run;
  const isWanted = run.state === "working" && !run.hold && percent(run.progress) === null;
  const { data } = useQuery({
    queryKey: ["usualTime", isWanted && [server, tool]],
    queryFn: () => (tool === null ? null : execute({ type: "getUsualTime", server, tool })),
    enabled: isWanted,
    // Rows come into sight all the time, and many share a tool.
    staleTime: MINUTE,
  });
  return data ? { ...data, isSlow: now - run.createdAt - run.waited > data.slowAfter } : null;
}
