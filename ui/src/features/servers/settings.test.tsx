import fc from "fast-check";
import { beforeEach, expect, test } from "vitest";
import type { ServerSettings, Transport } from "../../backend";
import { awkwardText, forAllAsync } from "../../testing/properties";
import { onCommand } from "../../testing/script";
import { shellWords } from "../../testing/shell";
import { sumOfSpan } from "../../testing/spans";
import { startSettings, toSettings } from "./settings";

beforeEach(() => {
  onCommand("readSpan", ({ text }) => sumOfSpan(text));
  onCommand("splitCommand", ({ line }) => shellWords(line));
});

test("settings that are opened and saved come back unchanged", async () => {
  const settings: ServerSettings = {
    name: "files",
    transport: {
      type: "stdio",
      command: "C:\\Program Files\\node.exe",
      args: ["", "it's", 'a "b"', `\${secret:arg-1}`, "#1", "two\nlines"],
      env: [{ name: "TOKEN", value: `\${secret:env-TOKEN}`, secret: true }],
      cwd: "/srv",
    },
    roots: ["/srv/My Project"],
    tenant: "blue",
    protocol: "legacy",
    onAmbiguous: "ask",
    limits: { timeout: 1500, deadline: null },
    envFile: "/srv/.env",
    project: "/srv/shop",
    oauth: {
      clientId: "taskwatch",
      clientSecret: `\${secret:oauth}`,
      clientMetadataUrl: "https://example.com/client.json",
      scopes: ["read"],
      callbackPort: 8123,
      privateIssuer: true,
    },
    watch: ["/srv/files/src"],
    agents: { calls: "ask", cancelTasks: true },
  };
  expect(await toSettings(startSettings(settings))).toEqual(settings);
});

test("a command line is split by the engine, and unused rows are dropped", async () => {
  const env = [{ name: " ", value: "", secret: false }];
  const { transport } = await toSettings({ ...startSettings(), commandLine: 'npx -y "a b"', env });
  expect(transport).toEqual({
    type: "stdio",
    command: "npx",
    args: ["-y", "a b"],
    env: [],
    cwd: null,
  });
});

test("a command's words come back from its line", async () => {
  await forAllAsync(fc.tuple(awkwardText, fc.array(awkwardText)), async ([command, args]) => {
    const transport: Transport = { type: "stdio", command, args, env: [], cwd: null };
    const settings = { ...(await toSettings(startSettings())), transport };
    expect((await toSettings(startSettings(settings))).transport).toEqual(transport);
  });
});
