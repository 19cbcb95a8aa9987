import { expect, test } from "vitest";
import type { EngineEvent } from "../../backend";
import { lineOf } from "./lines";
import { joinTracebacks } from "./tracebacks";

function logged(text: string, seq = 0, level: string | null = null): EngineEvent {
  const line = { source: level ? "server" : "stderr", level, logger: null, text } as const;
  return { seq, at: 0, shared: !level, kind: { type: "log", line } };
}

function entriesOf(stderr: string) {
  const lines = stderr.split("\n").map((text, seq) => lineOf(logged(text, seq)));
  return joinTracebacks(lines).map(({ level, plain }) => [level, plain]);
}

const PYTHON = 'Traceback (most recent call last):\n  File "s.py", line 1\n    x()\nKeyError: 1';
const NODE = "TypeError: no\n    at f (/s.js:1:1)\n    at async main (/s.js:2:1)";

test.each([
  PYTHON,
  `${PYTHON}\nDuring handling of the above exception, another exception occurred:\n${PYTHON}`,
  '  File "s.py", line 3\n    def (\n        ^\nSyntaxError: invalid syntax',
  "╭─ Traceback (most recent call last) ─╮\n│ s.py:1 in f │\n╰─────╯\nValueError: boom",
  NODE,
  `file:///s.js:1\nthrow e;\n^\n${NODE} {\n  code: 'X'\n}\nNode.js v22.1.0`,
])("a traceback is one error between its neighbours: %j", (traceback) => {
  expect(entriesOf(`before\n${traceback}\nready to serve`)).toEqual([
    ["info", "before"],
    ["error", traceback],
    ["info", "ready to serve"],
  ]);
});

test("an indented box loses its margin, and ends at its exception", () => {
  const box = ["╭─ Traceback (most recent call last) ─╮", "│ s.py │", "╰──╯", "ValueError: boom"];
  expect(entriesOf([...box, "INFO next"].map((it) => `        ${it}`).join("\n"))).toEqual([
    ["error", box.join("\n")],
    ["info", "        INFO next"],
  ]);
});

test("a log message in the middle of a traceback does not split it", () => {
  const lines = PYTHON.split("\n").map((text, seq) => logged(text, seq));
  lines.splice(2, 0, logged("meanwhile", 9, "info"));
  expect(joinTracebacks(lines.map(lineOf)).map((it) => it.plain)).toEqual([PYTHON, "meanwhile"]);
});

test("a structured message is its words and its fields, with every digit", () => {
  const fastMcp = logged(
    '{"msg":"Saved","extra":{"id":12345678901234567890,"by":"me"}}',
    0,
    "info",
  );
  expect(lineOf(fastMcp)).toMatchObject({
    text: "Saved",
    fields: [
      ["id", "12345678901234567890"],
      ["by", "me"],
    ],
  });
  expect(lineOf(logged('{"level":50,"msg":"Down"}'))).toMatchObject({ level: "error", fields: [] });
  expect(lineOf(logged("{not json")).text).toBe("{not json");
});

test("colours hide neither a level nor a word from the search", () => {
  const line = lineOf(logged("\x1b[33mWARNING\x1b[0m disk \x1b[1mFull\x1b[0m"));
  expect([line.level, line.sought]).toEqual(["warning", "warning disk full"]);
});
