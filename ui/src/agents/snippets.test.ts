import { split } from "shlex";
import { expect, test } from "vitest";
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
