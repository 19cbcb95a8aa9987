// Keeps a key or click that was meant for something else from answering a question.

import { useEffect, useState } from "react";

/** About the time it takes to notice that the screen has changed. */
const QUIET = 600;

/**
 * False until the question has been on screen for a moment with no click, Enter or Space. That
 * begins anew when the window comes to the front, since the click that raises it may land anywhere.
 */
export function useArmed(): boolean {
  const [armed, setArmed] = useState(false);
  useEffect(() => {
    let timer: number | undefined;
    let isArmed = false;
    function set(value: boolean) {
      clearTimeout(timer);
      isArmed = value;
      setArmed(value);
    }
    function startOver() {
      set(false);
      timer = window.setTimeout(set, QUIET, true);
    }
    function onPress(event: PointerEvent | KeyboardEvent) {
      const answers = !("key" in event) || event.key === "Enter" || event.key === " ";
      if (answers && !isArmed) startOver();
    }
    const listening = new AbortController();
    const { signal } = listening;
    document.addEventListener("pointerdown", onPress, { capture: true, signal });
    document.addEventListener("keydown", onPress, { capture: true, signal });
    window.addEventListener("blur", () => set(false), { signal });
    window.addEventListener("focus", startOver, { signal });
    startOver();
    return () => {
      clearTimeout(timer);
      listening.abort();
    };
  }, []);
  return armed;
}
