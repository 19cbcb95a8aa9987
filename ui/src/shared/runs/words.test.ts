import { expect, test } from "vitest";
import { aRun, aSettledRun } from "../../testing/samples";
import { describeActivity, describeResumed, percent } from "./words";

const inDoubt = { mayHaveTakenEffect: true };
const refused = { refusedQuestion: { message: "Whose?", ambiguous: true } };

test.each([
  [aRun({ activity: "Building" }), "Building"],
  [aRun(), "Working"],
  [
    aRun({ hold: { reason: "sign_in_needed", message: "", since: 0 }, activity: "Sign in." }),
    "Sign-in needed. Sign in.",
  ],
  [aSettledRun({ activity: "No" }, { toolError: true }), "Tool error: No"],
  [aSettledRun({}, { unwatched: true }), "Completed while Taskwatch was closed"],
  [aSettledRun(inDoubt, { state: "timed_out" }), "Timed out. It may still have taken effect"],
  [aSettledRun({ neverSent: true }, { state: "timed_out" }), "Timed out. It was not sent"],
  [aSettledRun(inDoubt, { state: "lost" }), "Lost. It may still have taken effect"],
  [aSettledRun(refused, { preview: "Done" }), "Completed, but a question was refused"],
  [aRun({ ...refused, activity: "Building" }), "A question was refused. Building"],
])("a row says what is happening (%#)", (run, line) => {
  expect(describeActivity(run)).toBe(line);
});

test.each([
  [62, 100, 62],
  [5, null, null],
  [5, 0, null],
  [7, 5, 100],
  [-1, 5, 0],
])("%d of %s is the percentage %s", (value, total, expected) => {
  expect(percent({ value, total, message: null })).toBe(expected);
});

test("the line after a restart names only what happened", () => {
  const none = { live: 0, finished: 0, lost: 0, interrupted: 0 };
  expect(describeResumed(none)).toBeNull();
  expect(describeResumed({ ...none, interrupted: 1 })).toBe("1 call was interrupted.");
  expect(describeResumed({ live: 2, finished: 1, lost: 1, interrupted: 0 })).toBe(
    "Resumed 4 runs: 2 are live, 1 finished meanwhile, 1 is lost.",
  );
});
