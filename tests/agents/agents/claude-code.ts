import { messages } from "../models/messages.ts";
import { type Agent, installed, MADE_UP_KEY, prettyJson, SERVERS } from "./agent.ts";

export const claudeCode: Agent = {
  name: "claude-code",
  client: "claude-code",
  api: messages,

  files: ({ folders, notes, deploy, trackerUrl }) => ({
    ".claude.json": prettyJson({
      hasCompletedOnboarding: true,
      customApiKeyResponses: { approved: [MADE_UP_KEY.slice(-20)] },
      mcpServers: {
        notes: { type: "stdio", ...notes },
        deploy: { ...deploy, env: { REGION: `\${TEAM_REGION}`, API_TOKEN: `\${DEPLOY_TOKEN}` } },
        "issue-tracker": {
          type: "http",
          url: trackerUrl,
          headers: { Authorization: `Bearer \${TRACKER_TOKEN}` },
        },
      },
      projects: Object.fromEntries(
        folders.map((folder) => [folder, { hasTrustDialogAccepted: true }]),
      ),
    }),
    ".claude/settings.json": prettyJson({ permissions: { deny: ["WebFetch"] } }),
  }),
  rewrittenFile: ".claude.json",

  variables: (modelUrl, values) => ({
    ANTHROPIC_BASE_URL: modelUrl,
    ANTHROPIC_API_KEY: MADE_UP_KEY,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    DISABLE_TELEMETRY: "1",
    DISABLE_AUTOUPDATER: "1",
    ENABLE_TOOL_SEARCH: "false",
    TEAM_REGION: values.region,
    DEPLOY_TOKEN: values.deployToken,
    TRACKER_TOKEN: values.trackerToken,
  }),

  // The package's own command is a stub until its install script has run, and none is run.
  command: (prompt) => [
    installed(`@anthropic-ai/claude-code-linux-${process.arch}/claude`),
    "-p",
    prompt,
  ],
  optionsToAllowCalls: ["--allowedTools", ...SERVERS.map((server) => `mcp__${server}`)],
  toolName: (server, tool) => ({ name: `mcp__${server}__${tool}` }),
  idleCall: { name: "Bash", arguments: { command: "true" } },
};
