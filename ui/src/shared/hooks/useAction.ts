// Something that the person set off: one at a time, with its failure kept for showing.

import { useRef, useState } from "react";
import type { Failure } from "../../backend";
import { toFailure } from "../../backend";

export type Action = ReturnType<typeof useAction>;

export function useAction() {
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<Failure>();
  const running = useRef(false);

  async function perform(work: () => Promise<unknown>) {
    if (running.current) return;
    running.current = true;
    setBusy(true);
    setError(undefined);
    try {
      await work();
    } catch (thrown) {
      setError(toFailure(thrown));
    }
    running.current = false;
    setBusy(false);
  }

  return { busy, error, perform };
}
