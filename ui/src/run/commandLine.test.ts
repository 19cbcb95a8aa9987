import { expect, test } from "vitest";
import type { Call } from "../backend";
import { commandLine } from "./commandLine";

function lineOf(part: Partial<Call>): string {
  const call: Call = {
    tool: "deploy",
    arguments: "{}",
    task: "prefer",
    taskTtl: null,
    outputSchema: null,
    ...part,
  };
  const options = { headers: [], limits: { timeout: null, deadline: null }, context: null };
  return commandLine({ server: "ci", call, options, home: null }).line;
}

test("defaults are left out", () => {
  expect(lineOf({})).toBe("taskwatch run ci deploy");
  expect(lineOf({ task: "require", taskTtl: 5_400_000 })).toBe(
    "taskwatch run ci deploy --task require --task-ttl 1h30m",
  );
});

test("what a terminal would act on is escaped in JSON, and refused in a name", () => {
  expect(lineOf({ arguments: '{"a":"\u009b\u202e"}' })).toBe(
    String.raw`taskwatch run ci deploy --args '{"a":"\u009b\u202e"}'`,
  );
  expect(() => lineOf({ tool: "a\u001b[201~\nrm" })).toThrow("control character");
});
