import { act, renderHook, waitFor } from "@testing-library/react";
import { expect, test } from "vitest";
import type { RunSummary } from "../../../backend";
import { useEngine } from "../../../state/engine";
import { queryClient } from "../../../state/queries";
import { feed, WithQueries } from "../../../testing/page";
import { aRun, aSettledRun } from "../../../testing/samples";
import { onCommand, sent } from "../../../testing/script";
import { EVERY_RUN } from "./filter";
import { readNewestRuns } from "./newest";
import { useRows } from "./useRows";

/** Newest first. The engine lists whatever the array holds at the time. */
function aHistory(count: number): RunSummary[] {
  const runs = Array.from({ length: count }, (_, age) =>
    aSettledRun({ id: `run-${age}`, createdAt: count - age }),
  );
  onCommand("listRuns", ({ filter: { before, limit, search } }) => {
    const older = runs.slice(runs.findIndex(({ id }) => id === before) + 1);
    return older.filter(({ id }) => id.includes(search ?? "")).slice(0, limit ?? undefined);
  });
  feed({});
  return runs;
}

function list() {
  const hook = renderHook(useRows, { wrapper: WithQueries, initialProps: EVERY_RUN });
  const ids = () => hook.result.current.rows.flatMap((row) => row.run?.id ?? []);
  const shows = (count: number) => waitFor(() => expect(ids()).toHaveLength(count));
  return { ...hook, ids, shows, showOlder: () => act(() => hook.result.current.showOlder()) };
}

function noteDeletion() {
  const { overview } = useEngine.getState();
  feed({ overview: { ...overview, deletions: overview.deletions + 1 } });
}

test("history comes a page at a time, and each page is read once", async () => {
  aHistory(230);
  const { shows, showOlder } = list();
  for (const count of [100, 200, 230]) {
    await shows(count);
    showOlder();
    showOlder();
  }
  expect(sent("listRuns").map(({ filter }) => filter.before)).toEqual([null, "run-99", "run-199"]);
});

test("once the person scrolls, the page after the last is ready and unshown", async () => {
  aHistory(450);
  const { ids, shows, showOlder } = list();
  await shows(100);
  expect(sent("listRuns")).toHaveLength(1);
  showOlder();
  const held = () => queryClient.getQueriesData({ queryKey: ["history"] })[0]?.[1];
  await waitFor(() => expect(held()).toHaveProperty("pages.length", 3));
  await shows(200);
  await act(() => new Promise((notified) => setTimeout(notified)));
  showOlder();
  expect(ids()).toHaveLength(300);
});

test("a deleted run leaves the list, and the pages below it stay", async () => {
  const runs = aHistory(150);
  const { ids, shows, showOlder } = list();
  await shows(100);
  showOlder();
  await shows(150);
  runs.splice(5, 1);
  noteDeletion();
  await shows(149);
  expect(ids()).toEqual(runs.map(({ id }) => id));
});

test("a run that ends is listed without a reading, until it is deleted", async () => {
  aHistory(2);
  const { ids, shows } = list();
  await shows(2);
  feed({ runs: [aRun({ id: "new", createdAt: 9 })] });
  feed({ runs: [aSettledRun({ id: "new", createdAt: 9, revision: 2 })] });
  expect(ids()).toEqual(["new", "run-0", "run-1"]);
  expect(sent("listRuns")).toHaveLength(1);
  noteDeletion();
  await shows(2);
  await waitFor(() => expect(useEngine.getState().settled.size).toBe(0));
});

test("the first page leaves the rows that a launch drew as they are", async () => {
  const runs = aHistory(40);
  onCommand("listRuns", ({ filter }) => structuredClone(runs.slice(0, filter.limit ?? undefined)));
  await readNewestRuns();
  const { result, shows } = list();
  const newest = () => result.current.rows.find((row) => row.run)?.run;
  const drawn = newest();
  expect(drawn?.id).toBe("run-0");
  await shows(40);
  expect(newest()).toBe(drawn);

  runs.shift();
  noteDeletion();
  await shows(39);
  expect(newest()?.id).toBe("run-1");
});

test("a run that is followed again is listed once", async () => {
  aHistory(2);
  const { ids, shows } = list();
  await shows(2);
  feed({ runs: [aRun({ id: "run-1", revision: 2 })] });
  expect(ids()).toEqual(["run-1", "run-0"]);
});

test("the rows stay until a search is answered", async () => {
  aHistory(12);
  const { ids, shows, rerender } = list();
  await shows(12);
  rerender({ ...EVERY_RUN, search: "-1" });
  expect(ids()).toHaveLength(12);
  await waitFor(() => expect(ids()).toEqual(["run-1", "run-10", "run-11"]));
});
