import fc from "fast-check";
import { split } from "shlex";
import { expect, test } from "vitest";
import { awkwardText, forAll } from "../../testing/properties";
import { shellWords } from "../../testing/shell";
import { snippetFor } from "./snippets";

const usual = { command: "/usr/bin/taskwatch", home: null };

test("the usual command for Claude Code needs no quotes and no variable", () => {
  expect(snippetFor("claude", "releases", usual)).toEqual({
    where: "Run this in your project's folder.",
    text: "claude mcp add --transport stdio releases -- /usr/bin/taskwatch proxy releases",
  });
});

test("an odd name or path stays one word, and is never taken for an option", () => {
  const launch = { command: "/opt/it's here/taskwatch", home: "/srv/$HOME `x`" };
  expect(split(snippetFor("claude", '-a "b";', launch).text).slice(3)).toEqual([
    ...["--env", "TASKWATCH_HOME=/srv/$HOME `x`", "--transport", "stdio", "a-b", "--"],
    ...[launch.command, "proxy", "--", '-a "b";'],
  ]);
});

test.each([
  ["claude", "mcpServers"],
  ["cursor", "mcpServers"],
  ["vscode", "servers"],
] as const)("on Windows, %s gets JSON under %s", (client, key) => {
  const command = "C:\\Program Files\\taskwatch.exe";
  expect(JSON.parse(snippetFor(client, "倉庫", { command, home: null }).text)).toEqual({
    [key]: { taskwatch: { type: "stdio", command, args: ["proxy", "倉庫"] } },
  });
});

test("a name that an agent would expand is warned of", () => {
  expect(snippetFor("cursor", `\${env:X}`, usual).warning).toMatch(/variable/);
  expect(snippetFor("codex", `\${env:X}`, usual).warning).toBeUndefined();
});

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
