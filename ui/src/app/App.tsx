// The window: where to look, the view that is chosen, and the dialog on top.

import { memo } from "react";
import { OverviewPane } from "../features/overview/OverviewPane";
import { Boundary } from "../shared/components/Boundary";
import { Notices } from "../shared/components/Notices";
import { Tips } from "../shared/components/Tip";
import { useEngine } from "../state/engine";
import { useNavigation } from "../state/navigation";
import { useQueue } from "../state/questions";
import { useLaterParts } from "./later/load";
import { Splitter } from "./panes/Splitter";
import { usePanes } from "./panes/usePanes";
import { StorageFault } from "./StorageFault";
import { Sidebar } from "./sidebar/Sidebar";
import "./app.css";

export function App() {
  const ready = useEngine((engine) => engine.snapshots > 0);
  const isAsked = useEngine((engine) => engine.inputs.length > 0);
  const inDialog = useNavigation((state) => state.dialog !== null);
  const inQuestion = useQueue((queue) => queue.shown !== null);
  const later = useLaterParts(isAsked || inDialog);
  if (!ready) return <Notices />;
  return (
    <>
      <Boundary>
        <Panes />
      </Boundary>
      {later && <later.Overlays />}
      <Tips />
      {/* A dialog shows them itself, above its backdrop. */}
      {!inDialog && !inQuestion && <Notices />}
    </>
  );
}

const Panes = memo(() => {
  const isNew = useEngine((engine) => engine.servers.length + engine.overview.totalRuns === 0);
  const view = useNavigation((state) => state.view.type);
  const later = useLaterParts(isNew || view !== "overview");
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
          <Boundary>
            {later && (view === "rules" ? <later.RulesPane /> : <later.AgentsPane />)}
          </Boundary>
        </main>
      ) : isNew ? (
        <Boundary>{later && <later.Welcome />}</Boundary>
      ) : view === "overview" ? (
        <main key={view} className="detail overview">
          <Boundary>
            <OverviewPane />
          </Boundary>
        </main>
      ) : (
        later && <later.RunsView list={list} />
      )}
    </div>
  );
});
