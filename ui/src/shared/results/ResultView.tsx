// The Result tab.

import { useQuery } from "@tanstack/react-query";
import { useCallback } from "react";
import { execute, type RunSummary, readResult } from "../../backend";
import { Empty } from "../components/Empty";
import { ErrorNote } from "../components/ErrorNote";
import { ContentView } from "./ContentView";
import { loadBlocks } from "./loadBlocks";

export function ResultView({ run }: { run: RunSummary }) {
  const readResource = useCallback(
    (uri: string) => execute({ type: "readResource", run: run.id, uri }),
    [run.id],
  );
  const { data: result, error } = useQuery({
    queryKey: ["result", run.id, run.outcome?.at],
    queryFn: async () => {
      const json = await readResult(run.id);
      return json === null ? null : { json, blocks: await loadBlocks(json) };
    },
    enabled: run.outcome !== null,
  });

  if (error) return <ErrorNote error={error} />;
  if (!run.outcome) return <Empty title="No result yet">It appears here when the run ends.</Empty>;
  if (result === undefined) return <p className="dim">Reading the result…</p>;
  if (result === null) return <Empty title="No result">The timeline shows how it ended.</Empty>;

  return (
    <ContentView
      {...result}
      name={run.tool ?? "result"}
      isToolError={run.outcome.toolError}
      readResource={readResource}
    />
  );
}
