import { screen } from "@testing-library/react";
import { expect, test } from "vitest";
import type { EventKind } from "../../../backend";
import { draw } from "../../../testing/page";
import { aRun, eventsAt } from "../../../testing/samples";
import { TimelineView } from "./TimelineView";

type Answered = Extract<EventKind, { type: "answered" }>;

const APPROVED: Answered = {
  type: "answered",
  input: "held",
  by: "person",
  rule: null,
  response: { verdict: "accepted", result: null },
};

function lines(...kinds: EventKind[]) {
  const events = eventsAt(...kinds.map((kind): [number, EventKind] => [0, kind]));
  draw(<TimelineView run={aRun()} events={events} />);
  return screen.getAllByRole("listitem").map((line) => line.querySelector("div")?.textContent);
}

test.each<[string, Partial<Answered>]>([
  ["You approved the call", {}],
  ["The rule 0123abcd approved the call", { by: "rule", rule: "0123abcd-4567" }],
  [
    "You declined the callNot <b>today</b>",
    { response: { verdict: "declined", result: '{"reason":"Not <b>today</b>"}' } },
  ],
])("a held call is followed by who decided it: %s", (line, part) => {
  const question = { kind: "call", tool: "sum", arguments: '{"a":1,"b":2}' } as const;
  expect(lines({ type: "asked", input: "held", question }, { ...APPROVED, ...part })).toEqual([
    "Held for your approvala: 1, b: 2",
    line,
  ]);
});

test("a task that is followed again is named", () => {
  expect(lines({ type: "attached", taskId: "T1" })).toEqual(["Following the taskT1"]);
});
