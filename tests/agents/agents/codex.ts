import { responses } from "../models/responses.ts";
import { type Agent, installed, MADE_UP_KEY, SERVERS, type Setup } from "./agent.ts";

const quote = JSON.stringify;

const settings = ({ modelUrl, folders, notes, deploy, trackerUrl }: Setup) => `\
# Nothing here may reach the network.
model = "scripted"
model_provider = "scripted"
check_for_update_on_startup = false
web_search = "disabled"
analytics.enabled = false
feedback.enabled = false
otel.metrics_exporter = "none"

# The team's servers.
[mcp_servers.notes]
command = ${quote(notes.command)}
args = ${quote(notes.args)}

# Ask the release manager for a token.
[mcp_servers.deploy]
command = ${quote(deploy.command)}
args = ${quote(deploy.args)}
env_vars = ["REGION", "API_TOKEN"]

[mcp_servers.issue-tracker]
url = ${quote(trackerUrl)}
bearer_token_env_var = "TRACKER_TOKEN"

# The model is a script.
[model_providers.scripted]
name = "Scripted"
base_url = "${modelUrl}/v1"
env_key = "MODEL_KEY"
wire_api = "responses"

[features]
apps = false
plugins = false
remote_plugin = false
daemon_auto_start = false
daemon_updates = false
in_app_updates = false
api_key_model_discovery = false
enable_request_compression = false
shell_snapshot = false

[projects]
${folders.map((folder) => `${quote(folder)} = { trust_level = "trusted" }`).join("\n")}
`;

export const codex: Agent = {
  name: "codex",
  client: "codex-mcp-client",
  api: responses,
  files: (setup) => ({ ".codex/config.toml": settings(setup) }),

  // Codex cannot rename a variable, so these have the names that the server reads.
  variables: (_modelUrl, values) => ({
    MODEL_KEY: MADE_UP_KEY,
    REGION: values.region,
    API_TOKEN: values.deployToken,
    TRACKER_TOKEN: values.trackerToken,
  }),

  command: (prompt) => [
    process.execPath,
    installed("@openai/codex/bin/codex.js"),
    "exec",
    "--skip-git-repo-check",
    prompt,
  ],
  optionsToAllowCalls: SERVERS.map(
    (server) => `--config=mcp_servers.${server}.default_tools_approval_mode="approve"`,
  ),
  toolName: (server, tool) => ({ namespace: `mcp__${server.replaceAll("-", "_")}`, name: tool }),
  idleCall: { name: "exec_command", arguments: { cmd: "true" } },
};
