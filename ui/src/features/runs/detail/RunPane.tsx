// The right pane for one run.

import { useState } from "react";
import { type EngineEvent, execute, type RunDetail, type RunId } from "../../../backend";
import { ErrorNote } from "../../../shared/components/ErrorNote";
import { Tabs } from "../../../shared/components/Tabs";
import { useAction } from "../../../shared/hooks/useAction";
import { LogView, useLog } from "../../../shared/logs/LogView";
import { ResultView } from "../../../shared/results/ResultView";
import { describeState, runName } from "../../../shared/runs/words";
import { clip } from "../../../shared/text/text";
import { findRun, findServer } from "../../../state/engineState";
import { askForTab, useRunTab } from "../../../state/runTab";
import { CompareTab } from "../compare/CompareTab";
import { ArgumentsView } from "./ArgumentsView";
import { Attention } from "./Attention";
import { RunActions } from "./RunActions";
import { RunFacts } from "./RunFacts";
import { TimeBar } from "./TimeBar";
import { TimelineView } from "./TimelineView";
import { useMarkSeen } from "./useMarkSeen";
import { useRun } from "./useRun";
import { WireView } from "./WireView";
import "./run.css";

const TABS = ["Timeline", "Result", "Arguments", "Logs", "Compare", "Wire"] as const;

export function RunPane({ id }: { id: RunId }) {
  const { data, error } = useRun(id);
  const action = useAction();
  useMarkSeen(data?.detail.summary);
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
      <RunTabs detail={detail} events={events} />
    </>
  );
}

type TabsProps = { detail: RunDetail; events: EngineEvent[] };

function RunTabs({ detail, events }: TabsProps) {
  const run = detail.summary;
  const [chosen, setChosen] = useState<(typeof TABS)[number]>();
  const asked = useRunTab(({ asked }) => (asked?.run === run.id ? asked.tab : undefined));
  const usual = run.state === "completed" && !run.refusedQuestion ? "Result" : "Timeline";
  const tab = asked ?? chosen ?? usual;
  const log = useLog({
    queryKey: ["runLog", run.id],
    readAfter: (after) => execute({ type: "runLog", run: run.id, after }),
    revision: (engine) =>
      `${findRun(engine, run.id)?.revision} ${findServer(engine, run.serverId)?.logRevision}`,
  });

  return (
    <Tabs
      label="About this run"
      names={TABS}
      counts={{ Logs: log.data?.filter((line) => !line.shared).length }}
      current={tab}
      onChange={(name) => {
        askForTab(name === "Compare" || name === "Logs" ? { run: run.id, tab: name } : null);
        setChosen(name);
      }}
    >
      {tab === "Timeline" && (
        <TimelineView run={run} events={events} args={detail.call?.arguments} />
      )}
      {tab === "Result" && <ResultView run={run} />}
      {tab === "Arguments" && <ArgumentsView detail={detail} />}
      {tab === "Logs" && <LogView log={log} ofRun={run} />}
      {tab === "Compare" && <CompareTab run={run} />}
      {tab === "Wire" && <WireView run={run} />}
    </Tabs>
  );
}
