// Outlines a large document away from the page's own thread.

import { outlineJson } from "./outline";

self.onmessage = ({ data }: MessageEvent<string>) => self.postMessage(outlineJson(data));
