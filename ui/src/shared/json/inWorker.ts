// Work on a large text, done away from the page's own thread.

/** As bytes it is UTF-8, which costs this thread nothing until it is decoded. */
export type RawText = string | Uint8Array;

export function decodeText(text: RawText): string {
  return typeof text === "string" ? text : new TextDecoder().decode(text);
}

/** Reading more than this would be felt as a stall. */
export function isLarge(text: RawText): boolean {
  return text.length > 200_000;
}

/** The worker's one answer to `text`. That ends it. */
export function inWorker<Answer>(worker: Worker, text: RawText): Promise<Answer> {
  return new Promise<Answer>((resolve, reject) => {
    worker.onmessage = ({ data }) => resolve(data);
    worker.onerror = ({ message }) => reject(new Error(`Could not read this: ${message}`));
    worker.postMessage(text);
  }).finally(() => worker.terminate());
}
