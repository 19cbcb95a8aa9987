import { chatCompletions } from "../models/chat-completions.ts";
import { type Agent, installed, MADE_UP_KEY, type Setup } from "./agent.ts";

const quote = JSON.stringify;

// Without `$schema`, opencode would rewrite the file to add it.
const settings = ({ modelUrl, notes, deploy, trackerUrl }: Setup) => `\
{
  "$schema": "https://opencode.ai/config.json",
  // Nothing here may reach the network.
  "share": "disabled",
  "enabled_providers": ["scripted"],
  // The team's servers.
  "mcp": {
    "notes": { "type": "local", "command": ${quote([notes.command, ...notes.args])} },
    // Ask the release manager for a token.
    "deploy": {
      "type": "local",
      "command": ${quote([deploy.command, ...deploy.args])},
      "environment": { "REGION": "{env:TEAM_REGION}", "API_TOKEN": "{env:DEPLOY_TOKEN}" },
    },
    "issue-tracker": {
      "type": "remote",
      "url": ${quote(trackerUrl)},
      "headers": { "Authorization": "Bearer {env:TRACKER_TOKEN}" },
    },
  },
  // The model is a script.
  "model": "scripted/model",
  "provider": {
    "scripted": {
      "npm": "@ai-sdk/openai-compatible",
      "options": { "baseURL": "${modelUrl}/v1", "apiKey": "${MADE_UP_KEY}" },
      "models": { "model": {} },
    },
  },
}
`;

export const opencode: Agent = {
  name: "opencode",
  client: "opencode",
  api: chatCompletions,
  files: (setup) => ({ ".config/opencode/opencode.jsonc": settings(setup) }),

  variables: (_modelUrl, values) => ({
    OPENCODE_DISABLE_AUTOUPDATE: "1",
    OPENCODE_DISABLE_MODELS_FETCH: "1",
    OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
    OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
    OPENCODE_DISABLE_CLAUDE_CODE: "1",
    OPENCODE_DISABLE_EXTERNAL_SKILLS: "1",
    npm_config_offline: "true",
    TEAM_REGION: values.region,
    DEPLOY_TOKEN: values.deployToken,
    TRACKER_TOKEN: values.trackerToken,
  }),

  command: (prompt) => [installed(`opencode-linux-${process.arch}/bin/opencode`), "run", prompt],
  optionsToAllowCalls: [],
  toolName: (server, tool) => ({ name: `${server}_${tool}` }),
};
