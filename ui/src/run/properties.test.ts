import fc from "fast-check";
import { expect, test } from "vitest";
import { awkwardText, forAll, jsonValue, visibleText } from "../testing/properties";
import { shellWords } from "../testing/shell";
import { commandLine } from "./commandLine";
import { answerLine } from "./inputLines";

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

test("a shared folder is shown as the path that its URI was made from", () => {
  const steps = fc.array(fc.oneof(awkwardText, fc.constant("%41")), { minLength: 1 });
  forAll(fc.tuple(fc.constantFrom("/home", "C:"), steps), ([start, steps]) => {
    const uri = [`file:///${start.replace("/", "")}`, ...steps.map(encodeURIComponent)].join("/");
    const response = { verdict: "accepted", result: JSON.stringify({ roots: [{ uri }] }) } as const;
    const answered = { type: "answered", input: "roots", by: "person", response } as const;
    expect(answerLine(answered, { kind: "roots" }).code).toBe([start, ...steps].join("/"));
  });
});
