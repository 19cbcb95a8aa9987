// The end of a list that the engine appends to, such as a log.

import { queryOptions } from "@tanstack/react-query";
import type { Seq } from "../../backend";
import type { EngineState } from "../../state/engineState";

export type Tail<Item> = {
  queryKey: readonly string[];
  readAfter: (after: Seq | null) => Promise<Item[]>;
  /** Newer items are asked for whenever this changes. */
  revision: (engine: EngineState) => string | number | undefined;
};

export function tailQuery<Item extends { seq: Seq }>(
  { queryKey, readAfter, revision }: Tail<Item>,
  mostKept: number,
) {
  return queryOptions({
    queryKey,
    queryFn: async ({ client }): Promise<Item[]> => {
      const items = client.getQueryData<Item[]>(queryKey) ?? [];
      const newer = await readAfter(items.at(-1)?.seq ?? null);
      return newer.length > 0 ? items.concat(newer).slice(-mostKept) : items;
    },
    meta: { revision },
  });
}
