// What importing from a source would do.

import { useQuery } from "@tanstack/react-query";
import { execute, type ImportSource } from "../../../backend";

export const THIS_MACHINE: ImportSource = { type: "found", project: null };

export function usePreview(source: ImportSource | null) {
  return useQuery({
    queryKey: ["importPreview", source],
    queryFn: async () => (source ? execute({ type: "previewImport", source }) : []),
  });
}
