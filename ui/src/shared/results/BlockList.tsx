// The blocks of a result, and of the resources that it links to.

import { Copy, Download, Link } from "lucide-react";
import { memo, useState } from "react";
import { copy } from "../../state/clipboard";
import { ErrorNote } from "../components/ErrorNote";
import { IconButton } from "../components/IconButton";
import { LongText } from "../components/LongText";
import { ShowMore } from "../components/ShowMore";
import { Tip } from "../components/Tip";
import { useAction } from "../hooks/useAction";
import { JsonView } from "../json/JsonView";
import { clip, formatSize } from "../text/text";
import { Address } from "./Address";
import type { Block, DataBlock, LinkBlock, Source, TextBlock } from "./blocks";
import { loadBlocks } from "./loadBlocks";
import { Markdown } from "./Markdown";
import { Picture, Sound, Unusable } from "./Media";
import { type Content, save } from "./save";

const BLOCKS_AT_ONCE = 20;

/** Gives the result of `resources/read`. */
export type ReadResource = (uri: string) => Promise<string>;

type Shared = { readResource: ReadResource; plain: boolean };

export const BlockList = memo(function BlockList(props: Shared & { blocks: Block[] }) {
  const { blocks, readResource, plain } = props;
  const [shown, setShown] = useState(BLOCKS_AT_ONCE);
  return (
    <>
      {blocks.length === 0 && <p className="dim">The server returned no content.</p>}
      {blocks.slice(0, shown).map((block, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a result never changes
        <div key={index} className="result-block">
          {block.role && <p className="caption">{clip(block.role, 40)}</p>}
          {block.type === "link" ? (
            <ResourceLink link={block} readResource={readResource} plain={plain} />
          ) : (
            <>
              {block.source && <Heading block={block} source={block.source} />}
              {block.type === "text" && <Text block={block} plain={plain} />}
              {block.type === "image" && <Picture block={block} />}
              {block.type === "audio" && <Sound block={block} />}
              {block.type === "binary" && (
                <Unusable block={block}>This kind of file cannot be shown here.</Unusable>
              )}
            </>
          )}
        </div>
      ))}
      <ShowMore hidden={blocks.length - shown} onClick={() => setShown(shown + BLOCKS_AT_ONCE)} />
    </>
  );
});

function Heading({ block, source }: { block: TextBlock | DataBlock; source: Source }) {
  const title = clip(source.title, 200);
  const content: Content =
    block.type === "text"
      ? { type: "text", text: block.text }
      : { type: "base64", data: block.data };
  const size = block.type !== "text" && formatSize(sizeOf(block.data));
  return (
    <div className="row result-heading">
      <Tip text={title}>
        <span className="caption cut">{title}</span>
      </Tip>
      <span className="hint cut grow">
        {[clip(source.mime ?? "", 100), size].filter(Boolean).join(", ")}
      </span>
      {block.type === "text" && (
        <IconButton icon={Copy} label={`Copy ${title}`} onClick={() => copy(block.text, "text")} />
      )}
      <IconButton
        icon={Download}
        label={`Save ${title}`}
        onClick={() => save(source.file, content)}
      />
    </div>
  );
}

function sizeOf(base64: string): number {
  const padding = base64.endsWith("==") ? 2 : Number(base64.endsWith("="));
  return Math.floor((base64.length - padding) * 0.75);
}

function Text({ block, plain }: { block: TextBlock; plain: boolean }) {
  const { text, source } = block;
  if (block.format === "json" && !plain) {
    return <JsonView text={text} label={clip(source?.title ?? "the result", 200)} />;
  }
  return (
    <div className={source && "block"}>
      {block.format === "markdown" && !plain ? (
        <Markdown text={text} />
      ) : (
        <LongText text={text} mono={plain || source !== undefined} />
      )}
    </div>
  );
}

function ResourceLink({ link, readResource, plain }: Shared & { link: LinkBlock }) {
  const [blocks, setBlocks] = useState<Block[]>();
  const { busy, error, perform } = useAction();
  const title = clip(link.title, 200);

  async function read() {
    setBlocks(undefined);
    setBlocks(await loadBlocks(await readResource(link.uri)));
  }

  return (
    <div className="resource-link stack">
      <div className="row">
        <Link className="dim" />
        <div className="grow">
          <strong>{title}</strong>
          {link.description && <p className="dim clamp">{clip(link.description, 600)}</p>}
          <p className="mono dim">
            <Address address={link.uri} />
          </p>
        </div>
        <button
          type="button"
          aria-label={`${blocks ? "Read again" : "Read"} ${title}`}
          aria-disabled={busy}
          onClick={() => perform(read)}
        >
          {busy ? "Reading…" : blocks ? "Read again" : "Read"}
        </button>
      </div>
      <ErrorNote error={error} />
      {blocks && <BlockList blocks={blocks} readResource={readResource} plain={plain} />}
    </div>
  );
}
