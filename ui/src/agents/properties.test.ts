import fc from "fast-check";
import { expect, test } from "vitest";
import { awkwardText, forAll } from "../testing/properties";
import { shellWords } from "../testing/shell";
import { snippetFor } from "./snippets";

const path = awkwardText.map((it) => `/${it}`);
const cases = fc.record({ server: awkwardText, command: path, home: fc.option(path) });
const argsFor = (server: string) => ["proxy", ...(server.startsWith("-") ? ["--"] : []), server];
const NAME = /^\w[\w-]*$/;

test("a shell gives Claude Code each name and path as one word", () => {
  forAll(cases, ({ server, command, home }) => {
    expect(shellWords(snippetFor("claude", server, { command, home }).text)).toEqual([
      ...["claude", "mcp", "add", ...(home ? ["--env", `TASKWATCH_HOME=${home}`] : [])],
      ...["--transport", "stdio", expect.stringMatching(NAME), "--", command, ...argsFor(server)],
    ]);
  });
});

test("the JSON has one entry, under a plain name", () => {
  forAll(cases, ({ server, command, home }) => {
    const { servers } = JSON.parse(snippetFor("vscode", server, { command, home }).text);
    const env = home ? { TASKWATCH_HOME: home } : undefined;
    expect(Object.entries(servers)).toEqual([
      [expect.stringMatching(NAME), { type: "stdio", command, args: argsFor(server), env }],
    ]);
  });
});

test("every name and path is one basic string of TOML", () => {
  const basicString = /"(?:[ !#-[\]-~\x80-\u{10ffff}]|\\["\\btnfr]|\\u[\da-f]{4})*"/gu;
  forAll(cases, ({ server, command, home }) => {
    const { text } = snippetFor("codex", server, { command, home });
    const wanted = [command, ...argsFor(server), ...(home ? [home] : [])];
    const strings = text.match(basicString)?.map((it) => JSON.parse(it));
    expect(strings?.slice(0, wanted.length)).toEqual(wanted);
    expect(text.replace(basicString, "S")).toMatch(
      /^\[mcp_servers\.[\w-]+\](\n\w+ = [\w =,[\]{}]+){4,5}$/,
    );
  });
});
