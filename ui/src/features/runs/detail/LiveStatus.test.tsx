import { beforeEach, expect, test, vi } from "vitest";
import type { EventKind } from "../../../backend";
import { MINUTE, SECOND } from "../../../shared/text/time";
import { draw, pass } from "../../../testing/page";
import { aDetail, aRun, eventsAt } from "../../../testing/samples";
import { onCommand } from "../../../testing/script";
import { LiveStatus } from "./LiveStatus";
import { TimeBar } from "./TimeBar";

const CALLED: [number, EventKind] = [0, { type: "sent", round: 0 }];

beforeEach(() => {
  vi.useFakeTimers({ now: 0 });
  onCommand("getUsualTime", () => null);
});

test("steady progress gives an estimate, and the time counts as work", () => {
  const progress = (value: number) => ({ value, total: 900, message: null });
  const step = (value: number): [number, EventKind] => [
    value * SECOND,
    { type: "progress", progress: progress(value), merged: 0 },
  ];
  const events = eventsAt(CALLED, step(1), step(2), step(3));
  const run = aRun({ progress: progress(3), activity: "3 of 900" });
  vi.setSystemTime(3 * SECOND);

  const { container } = draw(
    <>
      <LiveStatus detail={aDetail(run)} events={events} />
      <TimeBar run={run} events={events} />
    </>,
  );

  expect(container.textContent).toMatch(/about 15m left.*Working/);
});

test("a long silence gives a warning", async () => {
  const { container } = draw(<LiveStatus detail={aDetail(aRun())} events={eventsAt(CALLED)} />);
  await pass(59 * SECOND);
  expect(container.textContent).toBe("");
  await pass(SECOND);
  expect(container.textContent).toContain("Nothing heard for 1m");
});

test("a time to live that is about to pass gives a warning", async () => {
  const task = {
    id: "task",
    generation: "v1",
    expiresAt: 5 * MINUTE,
    pollInterval: null,
    home: "process",
  } as const;
  const { container } = draw(
    <LiveStatus detail={aDetail(aRun({ state: "needs_input" }), { task })} events={[]} />,
  );
  expect(container.textContent).toBe("");

  await pass(4 * MINUTE);
  expect(container.textContent).toMatch(/^The server may forget this task in 1m.*Answer soon/);
  await pass(MINUTE);
  expect(container.textContent).toContain("Its time to live has passed.");
});
