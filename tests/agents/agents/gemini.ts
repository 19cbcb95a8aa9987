import { generateContent } from "../models/generate-content.ts";
import { type Agent, installed, MADE_UP_KEY, prettyJson, type Setup } from "./agent.ts";

const quote = JSON.stringify;

const settings = ({ notes, deploy, trackerUrl }: Setup) => `\
{
  // Nothing here may reach the network.
  "general": { "enableAutoUpdate": false },
  "privacy": { "usageStatisticsEnabled": false },
  "telemetry": { "enabled": false },
  // The team's servers.
  "mcpServers": {
    "notes": { "command": ${quote(notes.command)}, "args": ${quote(notes.args)} },
    // Ask the release manager for a token.
    "deploy": {
      "command": ${quote(deploy.command)},
      "args": ${quote(deploy.args)},
      "env": { "REGION": "$TEAM_REGION", "API_TOKEN": "$DEPLOY_TOKEN" }
    },
    "issue-tracker": {
      "httpUrl": ${quote(trackerUrl)},
      "headers": { "Authorization": "Bearer $TRACKER_TOKEN" }
    }
  },
  // The model is a script.
  "model": { "name": "gemini-2.5-flash" },
  "security": { "auth": { "selectedType": "gemini-api-key" } }
}
`;

export const gemini: Agent = {
  name: "gemini",
  client: "gemini-cli-mcp-client",
  api: generateContent,

  files: (setup) => ({
    ".gemini/settings.json": settings(setup),
    ".gemini/trustedFolders.json": prettyJson(
      Object.fromEntries(setup.folders.map((folder) => [folder, "TRUST_FOLDER"])),
    ),
  }),

  variables: (modelUrl, values) => ({
    GOOGLE_GEMINI_BASE_URL: modelUrl,
    GEMINI_API_KEY: MADE_UP_KEY,
    TEAM_REGION: values.region,
    DEPLOY_TOKEN: values.deployToken,
    TRACKER_TOKEN: values.trackerToken,
  }),

  command: (prompt) => [
    process.execPath,
    installed("@google/gemini-cli/bundle/gemini.js"),
    "-p",
    prompt,
  ],
  optionsToAllowCalls: ["--approval-mode=yolo"],
  toolName: (server, tool) => ({ name: `mcp_${server}_${tool}` }),
};
