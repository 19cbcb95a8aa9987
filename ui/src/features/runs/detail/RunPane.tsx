// The right pane for one run.

import { useCallback, useState } from "react";
import { type EngineEvent, execute, type RunDetail, type RunId, type Seq } from "../../../backend";
import { ErrorNote } from "../../../shared/components/ErrorNote";
import { Tabs } from "../../../shared/components/Tabs";
import { useAction } from "../../../shared/hooks/useAction";
import { LogView, useLog } from "../../../shared/logs/LogView";
import { ResultView } from "../../../shared/results/ResultView";
import { describeState, runName } from "../../../shared/runs/words";
import { clip } from "../../../shared/text/text";
import { useServer } from "../../../state/engine";
import { WireView } from "../wire/WireView";
import { ArgumentsView } from "./ArgumentsView";
import { Attention } from "./Attention";
import { RunActions } from "./RunActions";
import { RunFacts } from "./RunFacts";
import { TimeBar } from "./TimeBar";
import { TimelineView } from "./TimelineView";
import { useRun } from "./useRun";
import "./run.css";

const TABS = ["Timeline", "Result", "Arguments", "Logs", "Wire"] as const;

export function RunPane({ id }: { id: RunId }) {
  const { data, error, version } = useRun(id);
  const action = useAction();
  if (!data) return <ErrorNote error={error} />;

  const { detail, events } = data;
  const run = detail.summary;
  const { word, tone } = describeState(run);
  return (
    <>
      <header>
        <div className="row">
          <h1 className="cut">{clip(runName(run), 300)}</h1>
          <span className={`pill ${tone}`} role="status">
            {word}
          </span>
          {run.refusedQuestion && <span className="pill ask">Question refused</span>}
        </div>
        <RunActions detail={detail} action={action} />
      </header>
      <ErrorNote error={action.error ?? error} />
      <TimeBar run={run} events={events} />
      <RunFacts detail={detail} />
      <Attention detail={detail} events={events} action={action} />
      <RunTabs detail={detail} events={events} version={version} />
    </>
  );
}

type TabsProps = { detail: RunDetail; events: EngineEvent[]; version: string };

function RunTabs({ detail, events, version }: TabsProps) {
  const run = detail.summary;
  const [chosen, setChosen] = useState<(typeof TABS)[number]>();
  const tab = chosen ?? (run.state === "completed" && !run.refusedQuestion ? "Result" : "Timeline");
  const serverLog = useServer(run.serverId)?.logRevision;
  const log = useLog(
    useCallback((after: Seq | null) => execute({ type: "runLog", run: run.id, after }), [run.id]),
    `${run.revision} ${serverLog}`,
  );
  return (
    <Tabs
      label="About this run"
      names={TABS}
      counts={{ Logs: log.data?.length }}
      current={tab}
      onChange={setChosen}
    >
      {tab === "Timeline" && (
        <TimelineView run={run} events={events} args={detail.call?.arguments} />
      )}
      {tab === "Result" && <ResultView run={run} />}
      {tab === "Arguments" && <ArgumentsView detail={detail} />}
      {tab === "Logs" && <LogView log={log} />}
      {tab === "Wire" && <WireView run={run.id} version={version} />}
    </Tabs>
  );
}
