import fc from "fast-check";
import { expect, test } from "vitest";
import type { Call } from "../../backend";
import { awkwardText, forAll, jsonValue, visibleText } from "../../testing/properties";
import { shellWords } from "../../testing/shell";
import { commandLine } from "./commandLine";

function lineOf(part: Partial<Call>): string {
  const call: Call = {
    tool: "deploy",
    arguments: "{}",
    task: "prefer",
    taskTtl: null,
    outputSchema: null,
    meta: null,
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

const noOptions = { headers: [], limits: { timeout: null, deadline: null }, context: null };
const plainCall = { task: "prefer", taskTtl: null, outputSchema: null, meta: null } as const;
const UNSEEN = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/u;

/** Sorts the words after `taskwatch run` as the command line does. */
function readWords(words: string[]) {
  const names: string[] = [];
  const flags: [string, string][] = [];
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    const [, flag, joined] = /^--([^=]+)(?:=(.*))?$/s.exec(word) ?? [];
    if (word === "--") names.push(...words.splice(0));
    else if (flag && joined !== undefined) flags.push([flag, joined]);
    else {
      const value = flag ? (words.shift() ?? "") : word;
      expect(value).not.toMatch(/^-/);
      if (flag) flags.push([flag, value]);
      else names.push(value);
    }
  }
  return {
    names,
    valuesOf: (flag: string) => flags.filter(([it]) => it === flag).map(([, value]) => value),
  };
}

test("a shell gives the command line the same names, JSON and headers", () => {
  const json = jsonValue.map((it) => JSON.stringify(it));
  const cases = fc.record({
    names: fc.tuple(visibleText, visibleText),
    args: json.map((it) => `{"a":${it}}`),
    context: json,
    headers: fc.array(
      fc.record({ name: visibleText, value: visibleText, secret: fc.constant(false) }),
    ),
    home: visibleText.map((it) => `/${it}`),
  });
  forAll(cases, ({ names: [server, tool], args, context, headers, home }) => {
    const call = { ...plainCall, tool, arguments: args };
    const { line } = commandLine({
      server,
      call,
      options: { ...noOptions, headers, context },
      home,
    });
    const words = shellWords(line);
    expect(words.splice(0, 3)).toEqual([`TASKWATCH_HOME=${home}`, "taskwatch", "run"]);
    const { names, valuesOf } = readWords(words);
    const jsonOf = (flag: string) => valuesOf(flag).map((it) => JSON.stringify(JSON.parse(it)));
    expect(line).not.toMatch(UNSEEN);
    expect(names).toEqual([server, tool]);
    expect([jsonOf("args"), jsonOf("context")]).toEqual([[args], [context]]);
    expect(valuesOf("header")).toEqual(headers.map(({ name, value }) => `${name}: ${value}`));
  });
});

test("a name is refused just where a terminal would act on it or hide it", () => {
  forAll(awkwardText, (tool) => {
    const call = { ...plainCall, tool, arguments: "{}" };
    const write = () => commandLine({ server: "ci", call, options: noOptions, home: null }).line;
    if (UNSEEN.test(tool)) expect(write).toThrow("control character");
    else expect(shellWords(write()).at(-1)).toBe(tool);
  });
});

function powerShellLineOf(part: Partial<Call>, home: string | null = null): string {
  const call = { ...plainCall, tool: "deploy", arguments: "{}", ...part };
  return commandLine({ server: "ci", call, options: noOptions, home }, "powerShell").line;
}

test.each([
  [{ taskTtl: 1000 }, "taskwatch run ci deploy --task-ttl '1s'"],
  [{ tool: "@all,$x" }, "taskwatch run ci '@all,$x'"],
  [{ tool: "-x.y" }, "taskwatch run '--' ci '-x.y'"],
  [{ arguments: `{"a":"it's ‘b’"}` }, `taskwatch run ci deploy --args '{"a":"it''s ‘‘b’’"}'`],
])("PowerShell expands no part of %j", (part, line) => {
  expect(powerShellLineOf(part)).toBe(line);
});

test("PowerShell gets the data folder first, and long arguments through a pipe", () => {
  const args = JSON.stringify({ a: "x".repeat(12_000) });
  expect(powerShellLineOf({ arguments: args }, "data")).toBe(
    `$env:TASKWATCH_HOME = 'data'; '${args}' | taskwatch run ci deploy --args '@-'`,
  );
});

test("a value that starts with a hyphen is one word with its option in each shell", () => {
  const call = { ...plainCall, tool: "deploy", arguments: "{}" };
  const parts = { server: "ci", call, options: { ...noOptions, context: "-1.5" }, home: null };
  expect(commandLine(parts, "posix").line).toBe("taskwatch run ci deploy --context=-1.5");
  expect(commandLine(parts, "powerShell").line).toBe("taskwatch run ci deploy '--context=-1.5'");
});

test("the data folder is set for the command, not for what writes into its pipe", () => {
  const args = JSON.stringify({ a: "x".repeat(31_000) });
  const call = { ...plainCall, tool: "deploy", arguments: args };
  expect(commandLine({ server: "ci", call, options: noOptions, home: "/data" }).line).toBe(
    `printf %s '${args}' | TASKWATCH_HOME=/data taskwatch run ci deploy --args @-`,
  );
});
