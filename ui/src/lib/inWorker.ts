// Work on a large text, done away from the page's own thread.

/** Reading more characters than this would be felt as a stall. */
export function isLarge(text: string): boolean {
  return text.length > 200_000;
}

/** The worker's one answer to `text`. That ends it. */
export function inWorker<Answer>(worker: Worker, text: string): Promise<Answer> {
  return new Promise<Answer>((resolve, reject) => {
    worker.onmessage = ({ data }) => resolve(data);
    worker.onerror = ({ message }) => reject(new Error(`Could not read this: ${message}`));
    worker.postMessage(text);
  }).finally(() => worker.terminate());
}
