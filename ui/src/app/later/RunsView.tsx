// The list of runs, and beside it the selected runs or the server.

import { memo } from "react";
import { ApprovalTab } from "../../features/agents/ApprovalTab";
import { RunPane } from "../../features/runs/detail/RunPane";
import { RunsPane } from "../../features/runs/list/RunsPane";
import { SeveralPane } from "../../features/runs/list/SeveralPane";
import { ServerPane } from "../../features/servers/ServerPane";
import { Boundary } from "../../shared/components/Boundary";
import { Empty } from "../../shared/components/Empty";
import { showKeys } from "../../shared/platform/keys";
import { useServer } from "../../state/engine";
import { useNavigation } from "../../state/navigation";
import { Splitter } from "../panes/Splitter";
import type { usePanes } from "../panes/usePanes";

export function RunsView({ list }: Pick<ReturnType<typeof usePanes>, "list">) {
  return (
    <main className="split">
      <div className="pane" style={{ width: list.range.value }}>
        <Boundary>
          <RunsPane />
        </Boundary>
        <Splitter label="Width of the list" {...list} />
      </div>
      <Detail />
    </main>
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
