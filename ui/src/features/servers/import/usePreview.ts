// What importing from a source would do.

import { useCallback } from "react";
import { execute, type ImportSource } from "../../../backend";
import { useQuery } from "../../../shared/hooks/useQuery";

export const THIS_MACHINE: ImportSource = { type: "found", project: null };

/** Memoize `source`. */
export function usePreview(source: ImportSource | null) {
  return useQuery(
    useCallback(async () => (source ? execute({ type: "previewImport", source }) : []), [source]),
  );
}
