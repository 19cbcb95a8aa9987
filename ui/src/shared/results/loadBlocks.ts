// Reads blocks on the spot, or in a worker if that would stall the page.

import { decodeText, inWorker, isLarge, type RawText } from "../json/inWorker";
import { type Block, readBlocks } from "./blocks";
import { loadParser } from "./Markdown";

export async function loadBlocks(json: RawText): Promise<Block[]> {
  const blocks = isLarge(json)
    ? await inWorker<Block[]>(new Worker(new URL("./worker.ts", import.meta.url)), json)
    : readBlocks(decodeText(json));
  if (blocks.some((it) => it.type === "text" && it.format === "markdown")) await loadParser();
  return blocks;
}
