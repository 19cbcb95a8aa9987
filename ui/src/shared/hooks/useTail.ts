// The end of a list that the engine appends to, such as a log.

import { useCallback } from "react";
import type { Seq } from "../../backend";
import { useQuery } from "./useQuery";

export type ReadAfter<Item> = (after: Seq | null) => Promise<Item[]>;

/** `read` must be memoized. It is asked for newer items whenever `version` changes. */
export function useTail<Item extends { seq: Seq }>(
  read: ReadAfter<Item>,
  version: string | number,
  mostKept: number,
) {
  const load = useCallback(
    async (items: Item[] = []) => {
      const newer = await read(items.at(-1)?.seq ?? null);
      return newer.length > 0 ? items.concat(newer).slice(-mostKept) : items;
    },
    [read, mostKept],
  );
  return useQuery(load, version);
}
