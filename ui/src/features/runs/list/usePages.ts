// The pages of history that the list has been scrolled through.

import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { useCallback, useEffect, useState } from "react";
import { useShallow } from "zustand/react/shallow";
import type { ListFilter } from "./filter";
import { historyQuery, type Page } from "./history";

/** `filter` must be memoized. */
export function usePages(filter: ListFilter) {
  // The pages of the filter before stand in, so that the list does not blink at a change of view.
  const { data, error, isPlaceholderData, fetchNextPage } = useInfiniteQuery({
    ...historyQuery(filter),
    placeholderData: keepPreviousData,
  });
  const read = data?.pages;
  const loaded = read !== undefined && !isPlaceholderData;

  const [scrolled, setScrolled] = useState<{ filter: ListFilter; pages: number }>();
  const wanted = scrolled?.filter === filter ? scrolled : undefined;
  const pages = useShallow((all?: Page[]) => all?.slice(0, wanted?.pages ?? 1))(read);

  // Once the person scrolls, one page more is kept ready, so that the list's end waits for no query.
  useEffect(() => {
    if (!loaded || !wanted || read.length > wanted.pages || !read.at(-1)?.oldest) return;
    void fetchNextPage({ cancelRefetch: false });
  }, [loaded, wanted, read, fetchNextPage]);

  const showOlder = useCallback(() => {
    if (loaded && pages?.at(-1)?.oldest) setScrolled({ filter, pages: pages.length + 1 });
  }, [loaded, pages, filter]);

  return { pages, loaded, error, showOlder };
}
