import fc from "fast-check";
import { expect, test } from "vitest";
import type { ServerSettings, Transport } from "../../backend";
import { awkwardText, forAll } from "../../testing/properties";
import { startSettings, toSettings } from "./settings";

test("settings that are opened and saved come back unchanged", () => {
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
    agents: { calls: "ask", tools: { wipe: "deny" }, cancelTasks: true },
  };
  expect(toSettings(startSettings(settings))).toEqual(settings);
});

test("a command line is split as a shell would, and unused rows are dropped", () => {
  const env = [{ name: " ", value: "", secret: false }];
  const { transport } = toSettings({ ...startSettings(), commandLine: ' npx  -y "a b" ', env });
  expect(transport).toEqual({
    type: "stdio",
    command: "npx",
    args: ["-y", "a b"],
    env: [],
    cwd: null,
  });
});

test("an open quote is named", () => {
  expect(() => toSettings({ ...startSettings(), commandLine: 'npx "a' })).toThrow(/quote/);
});

test("a command's words come back from its line", () => {
  forAll(fc.tuple(awkwardText, fc.array(awkwardText)), ([command, args]) => {
    const transport: Transport = { type: "stdio", command, args, env: [], cwd: null };
    const settings = { ...toSettings(startSettings()), transport };
    expect(toSettings(startSettings(settings)).transport).toEqual(transport);
  });
});
