// The Compare tab: a run beside the previous one of its tool, or another that the person picks.

import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { execute, type RunSummary } from "../../../backend";
import { Empty } from "../../../shared/components/Empty";
import { Select } from "../../../shared/components/Select";
import { ANY_RUN } from "../../../shared/runs/filter";
import { describeState } from "../../../shared/runs/words";
import { formatMoment } from "../../../shared/text/time";
import { Comparison } from "./Comparison";

const MOST_OFFERED = 50;
/** This stands for the previous run among the options, since no run can have it as its id. */
const PREVIOUS = "(previous)";

export function CompareTab({ run }: { run: RunSummary }) {
  const [other, setOther] = useState(PREVIOUS);
  const { serverId: server, tool } = run;
  const { data: recent = [] } = useQuery({
    queryKey: ["runsOfTool", server, tool],
    queryFn: () =>
      execute({ type: "listRuns", filter: { ...ANY_RUN, server, tool, limit: MOST_OFFERED } }),
  });
  if (!run.outcome) return <Empty title="No result yet">It is compared when the run ends.</Empty>;

  const others = recent.filter((it) => it.id !== run.id && it.outcome);
  const title = (it: RunSummary) =>
    [formatMoment(it.createdAt), describeState(it).word, it.argumentsPreview]
      .filter(Boolean)
      .join(" · ");
  return (
    <>
      <Select
        aria-label="Compare with"
        options={[
          [PREVIOUS, "With the previous run of this tool"],
          ...others.map((it) => [it.id, title(it)] as const),
        ]}
        value={other}
        onChange={setOther}
      />
      <Comparison run={run} other={other === PREVIOUS ? null : other} />
    </>
  );
}
