// What went wrong in the period, and before it if the person has not seen that.

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { execute, type Period } from "../../backend";
import { ErrorNote } from "../../shared/components/ErrorNote";
import { ANY_RUN } from "../../shared/runs/filter";
import { StateIcon } from "../../shared/runs/StateIcon";
import { runName } from "../../shared/runs/words";
import { formatCount } from "../../shared/text/text";
import { formatRecent } from "../../shared/text/time";
import { selectRun, showView } from "../../state/navigation";
import { problemsRevision, useUnseen } from "../../state/unseen";
import { Line, MOST_LINES, Part } from "./Part";
import { endOf, groupProblems } from "./problems";

const MOST_READ = 200;

export function WentWrong({ period, isZoomed }: { period: Period; isZoomed: boolean }) {
  const unseen = useUnseen();
  const filter = {
    ...ANY_RUN,
    wentWrong: true,
    period: isZoomed ? period : null,
    limit: MOST_READ,
  };
  const { data: read, error } = useQuery({
    queryKey: ["problems", filter],
    queryFn: () => execute({ type: "listRuns", filter }),
    placeholderData: keepPreviousData,
    meta: { revision: problemsRevision, spacing: 1000 },
  });
  const runs = read?.filter((run) => unseen.runs.has(run.id) || endOf(run) >= period.from) ?? [];
  const problems = groupProblems(runs, unseen.runs);
  const hasOlder = runs.length === MOST_READ;
  const more = {
    text: unseen.count > 0 ? `Show ${formatCount(unseen.count)} new` : "Show all",
    show: () => showView({ type: "wrong" }),
  };

  return (
    <Part title="Went wrong" more={(problems.length > 0 || unseen.count > 0) && more}>
      <ErrorNote error={error} />
      {read && problems.length === 0 && <p className="dim">Nothing went wrong in this time.</p>}
      <ul>
        {problems.slice(0, MOST_LINES).map(({ latest, text, count, isNew }) => (
          <Line
            key={latest.id}
            icon={<StateIcon run={latest} />}
            name={runName(latest)}
            text={text}
            remark={count > 1 && `${count}${hasOlder ? "+" : ""} times`}
            run={latest}
            onClick={() => {
              showView({ type: "wrong" });
              selectRun(latest.id);
            }}
          >
            {isNew && <span className="unseen" role="img" aria-label="New" />}
            <time className="dim">{formatRecent(endOf(latest), Date.now())}</time>
          </Line>
        ))}
      </ul>
    </Part>
  );
}
