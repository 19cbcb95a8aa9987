// The window: where to look, the runs, one run or server, and the dialog on top.

import { memo } from "react";
import { Boundary } from "./components/Boundary";
import { Callout } from "./components/Callout";
import { Empty } from "./components/Empty";
import { Notices } from "./components/Notices";
import { Dialogs } from "./Dialogs";
import { QuitDialog } from "./host/QuitDialog";
import { stopAsking } from "./host/quit";
import { InputDialog } from "./inputs/InputDialog";
import { putOff, useQueue } from "./inputs/queue";
import { showKeys } from "./palette/keys";
import { Splitter } from "./panes/Splitter";
import { usePanes } from "./panes/usePanes";
import { RulesPane } from "./rules/RulesPane";
import { RunPane } from "./run/RunPane";
import { RunsPane } from "./runs/RunsPane";
import { ServerPane } from "./servers/ServerPane";
import { Sidebar } from "./sidebar/Sidebar";
import { useEngine, useServer } from "./state/engine";
import { closeDialog, useNavigation } from "./state/navigation";
import { Welcome } from "./welcome/Welcome";
import "./styles/app.css";

export function App() {
  const ready = useEngine((mirror) => mirror.snapshots > 0);
  const inDialog = useNavigation((state) => state.dialog !== null);
  const inQuestion = useQueue((queue) => queue.shown !== null);
  if (!ready) return <Notices />;
  return (
    <>
      <Boundary>
        <Panes />
      </Boundary>
      <Boundary onClose={closeDialog}>
        <Dialogs />
      </Boundary>
      <Boundary onClose={putOff}>
        <InputDialog />
      </Boundary>
      <Boundary onClose={stopAsking}>
        <QuitDialog />
      </Boundary>
      {/* A dialog shows them itself, above its backdrop. */}
      {!inDialog && !inQuestion && <Notices />}
    </>
  );
}

function Panes() {
  const isNew = useEngine((mirror) => mirror.servers.length + mirror.overview.totalRuns === 0);
  const storageProblem = useEngine((mirror) => mirror.overview.storageProblem);
  const view = useNavigation((state) => state.view.type);
  const { sidebar, list } = usePanes();
  return (
    <div className="app">
      {storageProblem && (
        <Callout tone="bad">
          <strong>Taskwatch cannot save.</strong> {storageProblem}
        </Callout>
      )}
      <div className="pane" style={{ width: sidebar.span.value }}>
        <Boundary>
          <Sidebar />
        </Boundary>
        <Splitter label="Width of the left pane" {...sidebar} />
      </div>
      {view === "rules" ? (
        <main className="detail">
          <Boundary>
            <RulesPane />
          </Boundary>
        </main>
      ) : isNew ? (
        <Boundary>
          <Welcome />
        </Boundary>
      ) : (
        <main className="split">
          <div className="pane" style={{ width: list.span.value }}>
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
  const server = useServer(
    useNavigation(({ view }) => (view.type === "server" ? view.server : null)),
  );
  return (
    <section key={run ?? server?.id} className="detail" aria-label="Details">
      <Boundary>
        {run ? (
          <RunPane id={run} />
        ) : server ? (
          <ServerPane server={server} />
        ) : (
          <Empty title="No run selected">
            Choose a run to see its timeline and result, or find anything with {showKeys("Ctrl+K")}.
          </Empty>
        )}
      </Boundary>
    </section>
  );
});
