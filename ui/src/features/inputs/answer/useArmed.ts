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
    // On GTK the menu of a select takes the focus from the window too, which is no cause for doubt.
    let openedMenu = false;
    let leftForMenu = false;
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
      openedMenu = answers && event.target instanceof HTMLSelectElement;
      if (answers && !isArmed) startOver();
    }
    function onBlur() {
      leftForMenu = openedMenu;
      openedMenu = false;
      if (!leftForMenu) set(false);
    }
    const listening = new AbortController();
    const { signal } = listening;
    document.addEventListener("pointerdown", onPress, { capture: true, signal });
    document.addEventListener("keydown", onPress, { capture: true, signal });
    window.addEventListener("blur", onBlur, { signal });
    window.addEventListener("focus", () => leftForMenu || startOver(), { signal });
    startOver();
    return () => {
      clearTimeout(timer);
      listening.abort();
    };
  }, []);
  return armed;
}
