import { describe, expect, test } from "vitest";
import type { EventKind } from "../../../backend";
import { aRun, aSettledRun, eventsAt } from "../../../testing/samples";
import { derivePhases } from "./phases";
import { deriveTimeline } from "./timeline";

const asked = (input: string): EventKind => ({ type: "asked", input, question: { kind: "roots" } });
const shared = (input: string, uri = "file:///a"): Extract<EventKind, { type: "answered" }> => ({
  type: "answered",
  input,
  by: "person",
  rule: null,
  response: { verdict: "accepted", result: JSON.stringify({ roots: [{ uri }] }) },
});
const progress = (message: string, merged = 0): EventKind => ({
  type: "progress",
  progress: { value: 1, total: null, message },
  merged,
});

describe("the time bar", () => {
  const phases = (end: number, ...moments: Parameters<typeof eventsAt>) =>
    derivePhases(eventsAt(...moments), 0, end).map(({ kind, to }) => `${kind} until ${to}`);

  test("a run waits for as long as any of its questions is open", () => {
    expect(phases(9, [2, asked("a")], [3, asked("b")], [4, shared("a")], [6, shared("b")])).toEqual(
      ["working until 2", "waiting until 6", "working until 9"],
    );
  });

  test("time with the app closed is not waiting, though the question stayed open", () => {
    expect(phases(9, [1, asked("a")], [8, { type: "resumed", unwatchedSince: 3 }])).toEqual([
      "working until 1",
      "waiting until 3",
      "unwatched until 8",
      "waiting until 9",
    ]);
  });

  test("time with the app closed is not watched, whatever the server said in it", () => {
    const resumed: EventKind = { type: "resumed", unwatchedSince: 3 };
    expect(
      phases(9, [4, progress("on")], [5, asked("a")], [7, progress("on")], [8, resumed]),
    ).toEqual(["working until 3", "unwatched until 8", "waiting until 9"]);
  });

  test("a hold ends with a hand-off, and nothing is watched until the task is followed again", () => {
    const held: EventKind = { type: "held", reason: "unreachable", message: "" };
    const handedOff: EventKind = { type: "settled", state: "handed_off" };
    expect(phases(9, [1, held], [2, handedOff], [7, { type: "attached", taskId: "t" }])).toEqual([
      "working until 1",
      "held until 2",
      "unwatched until 7",
      "working until 9",
    ]);
  });

  test("a clock that jumps makes no negative or overlong phase", () => {
    expect(phases(9, [5, asked("a")], [2, shared("a")], [50, asked("b")])).toEqual([
      "working until 9",
    ]);
  });
});

describe("the timeline", () => {
  test("updates that differ only in their numbers are one line, with the latest text and time", () => {
    const events = eventsAt(
      [1, progress("Row 1 of 9")],
      [2, progress("Row 8 of 9", 6)],
      [3, progress("Done")],
    );
    expect(deriveTimeline(events, aRun())).toMatchObject([
      { at: 2, text: "Row 8 of 9", updates: 8 },
      { at: 3, text: "Done", updates: 1 },
    ]);
  });

  test("the call shows its arguments digit for digit", () => {
    const events = eventsAt([0, { type: "sent", round: 0 }]);
    const [called] = deriveTimeline(events, aRun(), '{"id":9007199254740993}');
    expect(called?.code).toBe("id: 9007199254740993");
  });

  test.each([
    ["file:///srv/My%20Project%20%231", "/srv/My Project #1"],
    ["file:///D:/dev/x", "D:/dev/x"],
  ])("the shared root %s reads as a path", (uri, code) => {
    const entries = deriveTimeline(eventsAt([0, asked("a")], [1, shared("a", uri)]), aRun());
    expect(entries[1]).toMatchObject({ text: "You shared 1 folder", code });
  });

  test.each([
    ["person", "You shared 1 folder", 4],
    ["rule", "A rule shared 1 folder", undefined],
    ["agent_roots", "The agent's roots shared 1 folder", undefined],
  ] as const)("an answer by %s says so, and how long a person took", (by, text, waited) => {
    const events = eventsAt([1, asked("a")], [5, { ...shared("a"), by }]);
    expect(deriveTimeline(events, aRun())[1]).toMatchObject({ at: 5, text, waited });
  });

  test.each([
    ['{"roots":[]}', { mark: "problem", text: expect.stringMatching(/was given none$/) }],
    ['{"roots":[{"uri":"file:///srv/shop"}]}', { mark: "step", code: "/srv/shop" }],
  ])("a server's own request for roots is shown with its answer, %s", (result, line) => {
    const events = eventsAt([0, { type: "rootsGiven", response: { verdict: "accepted", result } }]);
    expect(deriveTimeline(events, aRun())).toMatchObject([line]);
  });

  test("a restart shows how long the app was closed", () => {
    const events = eventsAt([381_000, { type: "resumed", unwatchedSince: 1000 }]);
    expect(deriveTimeline(events, aRun())).toMatchObject([
      { at: 1000, text: "Taskwatch was closed for 6m 20s" },
      { at: 381_000, text: "Resumed" },
    ]);
  });

  test("what a server said while the app was closed stands within that time", () => {
    const events = eventsAt(
      [500, { type: "status", message: "Building" }],
      [9000, { type: "status", message: "Testing" }],
      [21_000, { type: "resumed", unwatchedSince: 1000 }],
    );
    expect(deriveTimeline(events, aRun()).map((entry) => entry.text)).toEqual([
      "Building",
      "Taskwatch was closed for 20s",
      "Testing",
      "Resumed",
    ]);
  });

  test("a result with isError does not end in a tick", () => {
    const events = eventsAt([0, { type: "settled", state: "completed" }]);
    const entries = deriveTimeline(events, aSettledRun({}, { toolError: true }));
    expect(entries).toMatchObject([{ mark: "failed", text: "Tool error" }]);
  });
});
