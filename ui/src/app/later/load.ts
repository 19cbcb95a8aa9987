// A launch shows the overview, and does not wait for the code of any other view or dialog.

import { useDeferredValue, useEffect } from "react";
import { create } from "zustand";
import { notifyFailure } from "../../state/notices";

/** By then the overview is painted, and nobody has had the time to click. */
const AFTER_FIRST_DRAWING = 400;

const useLoaded = create<{ parts?: typeof import("./parts") }>(() => ({}));

export function loadLaterParts(): Promise<void> {
  return import("./parts").then((parts) => useLoaded.setState({ parts }), notifyFailure);
}

/** `lazy` would not do, since React holds back what has suspended for up to 300 ms. */
export function useLaterParts(areNeeded: boolean) {
  useEffect(() => {
    const timer = setTimeout(loadLaterParts, areNeeded ? 0 : AFTER_FIRST_DRAWING);
    return () => clearTimeout(timer);
  }, [areNeeded]);
  // Reading the code and drawing a whole view with it would be too much for one frame.
  return useDeferredValue(useLoaded((loaded) => loaded.parts));
}
