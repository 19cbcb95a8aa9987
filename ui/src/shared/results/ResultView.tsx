// The Result tab.

import { useQuery } from "@tanstack/react-query";
import { CircleX } from "lucide-react";
import { useMemo, useState } from "react";
import { type RunSummary, readResult } from "../../backend";
import { copy } from "../../state/clipboard";
import { Empty } from "../components/Empty";
import { ErrorNote } from "../components/ErrorNote";
import { Segmented } from "../components/Segmented";
import { decodeText } from "../json/inWorker";
import { JsonView } from "../json/JsonView";
import { BlockList } from "./BlockList";
import type { Block, TextBlock } from "./blocks";
import { loadBlocks } from "./loadBlocks";
import { save } from "./save";
import "./result.css";

const MODES = [
  ["formatted", "Formatted"],
  ["plain", "Plain text"],
  ["raw", "Raw JSON"],
] as const;
type Mode = (typeof MODES)[number][0];

const EXTENSIONS = { plain: "txt", markdown: "md", json: "json" };

export function ResultView({ run }: { run: RunSummary }) {
  const [mode, setMode] = useState<Mode>("formatted");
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

  const { json, blocks } = result;
  const whole = () =>
    (mode !== "raw" && textOf(blocks)) || { text: decodeText(json), format: "json" as const };
  function saveWhole() {
    const [only] = mode !== "raw" && blocks.length === 1 ? blocks : [];
    if (only && "data" in only) return save(only.source.file, { type: "base64", data: only.data });
    const { text, format } = whole();
    return save(`${run.tool ?? "result"}.${EXTENSIONS[format]}`, { type: "text", text });
  }

  const content =
    mode === "raw" ? (
      <RawResult json={json} />
    ) : (
      <BlockList run={run.id} blocks={blocks} plain={mode === "plain"} />
    );
  return (
    <>
      <div className="row toolbar">
        <Segmented label="Show the result as" options={MODES} value={mode} onChange={setMode} />
        <span className="grow" />
        <button type="button" className="plain" onClick={() => copy(whole().text, "result")}>
          Copy
        </button>
        <button type="button" className="plain" onClick={saveWhole}>
          Save…
        </button>
      </div>
      {run.outcome.toolError ? (
        <div className="stack tool-error">
          <strong className="row bad">
            <CircleX /> The tool reported an error
          </strong>
          {content}
        </div>
      ) : (
        content
      )}
    </>
  );
}

function RawResult({ json }: { json: Uint8Array }) {
  const text = useMemo(() => decodeText(json), [json]);
  return (
    <div className="result-block">
      <JsonView text={text} label="the result" />
    </div>
  );
}

/** The result's own text. Among several blocks, one with a heading is taken from there. */
function textOf(blocks: Block[]): Pick<TextBlock, "text" | "format"> | undefined {
  const texts = blocks
    .filter((block) => block.type === "text")
    .filter((block) => !block.source || blocks.length === 1);
  if (texts.length <= 1) return texts[0];
  return { text: texts.map((block) => block.text).join("\n"), format: "plain" };
}
