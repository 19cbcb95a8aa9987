import { onlineManager, useQuery } from "@tanstack/react-query";
import { act, renderHook, waitFor } from "@testing-library/react";
import { expect, onTestFinished, test, vi } from "vitest";
import { feed, WithQueries } from "../testing/page";
import { aRun, aServer } from "../testing/samples";
import { refuse } from "../testing/script";

function watch(queryFn: () => Promise<string>) {
  feed({ servers: [aServer()] });
  const query = () =>
    useQuery({
      queryKey: ["log"],
      queryFn,
      meta: { revision: (engine) => engine.servers[0]?.logRevision },
    });
  return renderHook(query, { wrapper: WithQueries }).result;
}

const grow = (logRevision: number) => feed({ servers: [{ ...aServer(), logRevision }] });

test("changes during a reading neither stop it nor get lost, and share the next", async () => {
  const answers: ((text: string) => void)[] = [];
  const query = watch(() => new Promise((resolve) => answers.push(resolve)));
  for (const revision of [1, 2, 3]) grow(revision);
  expect(answers).toHaveLength(1);

  answers[0]?.("first");
  await waitFor(() => expect(query.current.data).toBe("first"));
  await waitFor(() => expect(answers).toHaveLength(2));
  answers[1]?.("second");
  await waitFor(() => expect(query.current.data).toBe("second"));
  expect(answers).toHaveLength(2);
});

test("another update, or a return to the window, reads nothing again", async () => {
  const read = vi.fn(async () => "lines");
  const query = watch(read);
  await waitFor(() => expect(query.current.data).toBe("lines"));
  feed({ runs: [aRun()] });
  await act(async () => void window.dispatchEvent(new Event("visibilitychange")));
  expect(read).toHaveBeenCalledOnce();
});

test("a refusal is shown without a retry, also with no network", async () => {
  onlineManager.setOnline(false);
  onTestFinished(() => onlineManager.setOnline(true));
  const read = vi.fn(() => refuse("No such server.", "not_found"));
  const query = watch(read);
  await waitFor(() => expect(query.current.error?.message).toBe("No such server."));
  expect(read).toHaveBeenCalledOnce();
});
