// The ext-tasks client, on the other end of a hand-off with fastmcp_server.py.
//   start URL FILE VERSION   starts `deploy` and hands it off to FILE
//   finish URL FILE          takes up the task in FILE, approves its question, prints its result
import { readFile, writeFile } from "node:fs/promises";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import {
  createTaskSessionEndpointId,
  createTaskSessionFromClient,
  resultFromTaskOutcome,
} from "@modelcontextprotocol/ext-tasks/client";

const [job, url, file, version] = process.argv.slice(2);
const protocolVersion = "2026-07-28";
const clientInfo = { name: "reference-client", version: "1" };

// The package leaves a modern request's way to the wire to its host.
async function rawDispatch(request) {
  const response = await fetch(url, {
    method: "POST",
    headers: {
      accept: "application/json, text/event-stream",
      "content-type": "application/json",
      "mcp-protocol-version": protocolVersion,
      "mcp-method": request.method,
      "mcp-name": request.params.taskId ?? request.params.name ?? "",
    },
    body: JSON.stringify({ jsonrpc: "2.0", id: crypto.randomUUID(), ...request }),
  });
  const body = await response.text();
  const { result, error } = JSON.parse(body.match(/^data: (.+)$/m)?.[1] ?? body);
  return error ? { kind: "error", error } : { kind: "result", result };
}

const reference = job === "finish" ? JSON.parse(await readFile(file, "utf8")) : undefined;
const client = new Client(clientInfo, { versionNegotiation: { mode: "auto" } });
await client.connect(new StreamableHTTPClientTransport(new URL(url)));
const session = createTaskSessionFromClient(client, {
  endpointId: reference?.endpointId ?? (await createTaskSessionEndpointId("reference", { url })),
  rawDispatch,
  v2RequestFraming: { protocolVersion, clientInfo, clientCapabilities: { elicitation: {} } },
  onInputRequest: async () => ({ action: "accept", content: { confirm: true } }),
});

if (reference) {
  const execution = await session.resumeTask(reference);
  console.log(JSON.stringify(resultFromTaskOutcome(await execution.result())));
} else {
  const execution = await session.callTool("deploy", { version });
  await execution.handoff((handed) => writeFile(file, JSON.stringify(handed)));
}
// Closing the session would cancel a task that was handed off only a moment ago.
process.exit(0);
