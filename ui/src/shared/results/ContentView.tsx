// What a server returned: formatted, as plain text or as its JSON, to copy or to save.

import { CircleX } from "lucide-react";
import { useMemo, useState } from "react";
import { copy } from "../../state/clipboard";
import { Segmented } from "../components/Segmented";
import { decodeText, type RawText } from "../json/inWorker";
import { JsonView } from "../json/JsonView";
import { BlockList, type ReadResource } from "./BlockList";
import type { Block, TextBlock } from "./blocks";
import { save } from "./save";
import "./result.css";

const MODES = [
  ["formatted", "Formatted"],
  ["plain", "Plain text"],
  ["raw", "Raw JSON"],
] as const;
type Mode = (typeof MODES)[number][0];

const EXTENSIONS = { plain: "txt", markdown: "md", json: "json" };

type Props = {
  json: RawText;
  blocks: Block[];
  /** The content is saved under this name, with an extension for its format. */
  name: string;
  isToolError?: boolean;
  readResource: ReadResource;
};

export function ContentView({ json, blocks, name, isToolError, readResource }: Props) {
  const [mode, setMode] = useState<Mode>("formatted");
  const whole = () =>
    (mode !== "raw" && textOf(blocks)) || { text: decodeText(json), format: "json" as const };
  function saveWhole() {
    const [only] = mode !== "raw" && blocks.length === 1 ? blocks : [];
    if (only && "data" in only) return save(only.source.file, { type: "base64", data: only.data });
    const { text, format } = whole();
    return save(`${name}.${EXTENSIONS[format]}`, { type: "text", text });
  }

  const content =
    mode === "raw" ? (
      <RawResult json={json} />
    ) : (
      <BlockList readResource={readResource} blocks={blocks} plain={mode === "plain"} />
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
      {isToolError ? (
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

function RawResult({ json }: { json: RawText }) {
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
