// The window: where to look, the runs, one run or server, and the dialog on top.

import { lazy, memo, Suspense } from "react";
import { ApprovalTab } from "../features/agents/ApprovalTab";
import { AgentsPane } from "../features/agents/page/AgentsPane";
import { InputDialog } from "../features/inputs/InputDialog";
import { OverviewPane } from "../features/overview/OverviewPane";
import { RulesPane } from "../features/rules/RulesPane";
import { LastSteps } from "../features/runs/detail/LastSteps";
import { RunPane } from "../features/runs/detail/RunPane";
import { RunsPane } from "../features/runs/list/RunsPane";
import { SeveralPane } from "../features/runs/list/SeveralPane";
import { ServerPane } from "../features/servers/ServerPane";
import { Welcome } from "../features/servers/welcome/Welcome";
import { Boundary } from "../shared/components/Boundary";
import { Empty } from "../shared/components/Empty";
import { ContextMenu } from "../shared/components/Menu";
import { Notices } from "../shared/components/Notices";
import { Tips } from "../shared/components/Tip";
import { showKeys } from "../shared/platform/keys";
import { useEngine, useServer } from "../state/engine";
import { closeDialog, useNavigation } from "../state/navigation";
import { putOff, useQueue } from "../state/questions";
import { stopAsking } from "../state/quit";
import { Splitter } from "./panes/Splitter";
import { usePanes } from "./panes/usePanes";
import { QuitDialog } from "./QuitDialog";
import { StorageFault } from "./StorageFault";
import { Sidebar } from "./sidebar/Sidebar";
import "./app.css";

// A launch does not wait for their code, which is fetched right after the first drawing.
const Dialogs = lazy(async () => ({ default: (await import("./Dialogs")).Dialogs }));

export function App() {
  const ready = useEngine((engine) => engine.snapshots > 0);
  const inDialog = useNavigation((state) => state.dialog !== null);
  const inQuestion = useQueue((queue) => queue.shown !== null);
  if (!ready) return <Notices />;
  return (
    <>
      <Boundary>
        <Panes />
      </Boundary>
      <Boundary onClose={closeDialog}>
        <Suspense>
          <Dialogs />
        </Suspense>
      </Boundary>
      <Boundary onClose={putOff}>
        <InputDialog lastSteps={LastSteps} />
      </Boundary>
      <Boundary onClose={stopAsking}>
        <QuitDialog />
      </Boundary>
      <ContextMenu />
      <Tips />
      {/* A dialog shows them itself, above its backdrop. */}
      {!inDialog && !inQuestion && <Notices />}
    </>
  );
}

function Panes() {
  const isNew = useEngine((engine) => engine.servers.length + engine.overview.totalRuns === 0);
  const view = useNavigation((state) => state.view.type);
  const { sidebar, list } = usePanes();
  return (
    <div className="app">
      <StorageFault />
      <div className="pane" style={{ width: sidebar.range.value }}>
        <Boundary>
          <Sidebar />
        </Boundary>
        <Splitter label="Width of the left pane" {...sidebar} />
      </div>
      {view === "rules" || view === "agents" ? (
        <main key={view} className="detail">
          <Boundary>{view === "rules" ? <RulesPane /> : <AgentsPane />}</Boundary>
        </main>
      ) : isNew ? (
        <Boundary>
          <Welcome />
        </Boundary>
      ) : view === "overview" ? (
        <main key={view} className="detail overview">
          <Boundary>
            <OverviewPane />
          </Boundary>
        </main>
      ) : (
        <main className="split">
          <div className="pane" style={{ width: list.range.value }}>
            <Boundary>
              <RunsPane />
            </Boundary>
            <Splitter label="Width of the list" {...list} />
          </div>
          <Detail />
        </main>
      )}
    </div>
  );
}

const Detail = memo(() => {
  const run = useNavigation((state) => state.run);
  const several = useNavigation((state) => state.several);
  const server = useServer(
    useNavigation(({ view }) => (view.type === "server" ? view.server : null)),
  );
  return (
    <section key={run ?? server?.id} className="detail" aria-label="Details">
      <Boundary>
        {several.length > 0 ? (
          <SeveralPane runs={several} />
        ) : run ? (
          <RunPane id={run} />
        ) : server ? (
          <ServerPane server={server} approvalTab={ApprovalTab} />
        ) : (
          <Empty title="No run selected">
            Choose a run to see its timeline and result, or find anything with {showKeys("Ctrl+K")}.
          </Empty>
        )}
      </Boundary>
    </section>
  );
});
