// Reads a large result away from the page's own thread.

import { decodeText, type RawText } from "../json/inWorker";
import { readBlocks } from "./blocks";

self.onmessage = ({ data }: MessageEvent<RawText>) =>
  self.postMessage(readBlocks(decodeText(data)));
