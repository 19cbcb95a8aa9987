// Reads a large result away from the page's own thread.

import { readBlocks } from "./blocks";

self.onmessage = ({ data }: MessageEvent<string>) => self.postMessage(readBlocks(data));
