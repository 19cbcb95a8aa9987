// Keeps the answer to a question for the engine up to date.

import { useEffect, useMemo, useSyncExternalStore } from "react";
import type { Failure } from "../../backend";
import { toFailure } from "../../backend";

type Load<T> = (previous: T | undefined) => Promise<T>;
type Status<T> = { data?: T; error?: Failure; loading: boolean };

/** Loads one at a time, and once more if it was asked to meanwhile. */
class Query<T> {
  private status: Status<T> = { loading: true };
  private listener?: () => void;
  private running = false;
  private stale = false;

  constructor(private readonly load: Load<T>) {}

  read = () => this.status;

  watch = (listener: () => void) => {
    this.listener = listener;
    return () => {
      this.listener = undefined;
    };
  };

  refresh = async () => {
    this.stale = true;
    if (this.running) return;
    this.running = true;
    if (this.status.error) this.show({ ...this.status, loading: true });
    while (this.stale && this.listener) {
      this.stale = false;
      try {
        this.show({ data: await this.load(this.status.data), loading: false });
      } catch (thrown) {
        this.show({ data: this.status.data, error: toFailure(thrown), loading: false });
      }
    }
    this.running = false;
  };

  private show(status: Status<T>) {
    this.status = status;
    this.listener?.();
  }
}

/**
 * Another `load` is another question, so memoize it. Another `version` asks the same question
 * again, and the last answer stays until the new one is there.
 */
export function useQuery<T>(load: Load<T>, version: string | number = 0) {
  const query = useMemo(() => new Query(load), [load]);
  const status = useSyncExternalStore(query.watch, query.read);
  // biome-ignore lint/correctness/useExhaustiveDependencies: a new version is the reason to load
  useEffect(() => void query.refresh(), [query, version]);
  return { ...status, refresh: query.refresh };
}
