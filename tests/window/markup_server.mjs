// A legacy MCP server on stdio that puts markup and a long unbroken string in every field it can.

import { createInterface } from "node:readline";

const MARKUP =
  '<img src=x onerror="window.ran=1"><script>window.ran=1</script><marquee>loud</marquee>';
const LONG = "W".repeat(3000);
const odd = (field) => `${field} ${MARKUP} ${LONG}`;

const SCHEMA = {
  type: "object",
  properties: {
    [odd("Key")]: { type: "string", default: odd("Default") },
    choice: {
      type: "string",
      title: odd("Label"),
      description: odd("Hint"),
      enum: [odd("Choice")],
    },
    several: { type: "array", items: { type: "string", enum: [odd("Choice")] } },
  },
};

const MARKDOWN = `# ${odd("Heading")}

| a |
|---|
| ${odd("Cell")} |

    ${odd("Code")}

[${odd("Linked")}](http://127.0.0.1:9/${LONG}) ![${odd("Alt")}](x)`;

const SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="9000" height="9" onload="top.ran=1"/>';

const RESULT = {
  content: [
    { type: "text", text: odd("Text") },
    { type: "text", text: MARKDOWN },
    { type: "image", mimeType: "image/svg+xml", data: btoa(SVG) },
    { type: "audio", mimeType: odd("Mime"), data: odd("Data") },
    {
      type: "resource",
      resource: { uri: odd("Uri"), mimeType: odd("Mime"), text: odd("Embedded") },
    },
    { type: "resource_link", name: odd("Link"), description: odd("About"), uri: odd("Target") },
    { type: odd("Kind") },
  ],
  structuredContent: { [odd("Member")]: odd("Structured") },
};

const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const awaited = new Map();
let reads = 0;

function ask(method, params) {
  const id = `asked-${awaited.size}`;
  send({ id, method, params });
  return new Promise((resolve) => awaited.set(id, resolve));
}

async function askEverything(progressToken) {
  const progress = { progressToken, progress: 1, total: 2, message: odd("Progress") };
  send({ method: "notifications/progress", params: progress });
  const line = { level: odd("Level"), logger: odd("Logger").slice(0, 200), data: odd("Logged") };
  send({ method: "notifications/message", params: line });
  await ask("elicitation/create", { message: odd("Form"), requestedSchema: SCHEMA });
  const url = `http://127.0.0.1:9/${odd("Url")}`;
  await ask("elicitation/create", { mode: "url", message: odd("Visit"), url, elicitationId: "1" });
  await ask("sampling/createMessage", {
    systemPrompt: odd("System"),
    messages: [{ role: "user", content: { type: "text", text: odd("Turn") } }],
    modelPreferences: { hints: [{ name: odd("Model") }] },
    maxTokens: 9,
  });
  return { isError: true, content: [{ type: "text", text: odd("Excuse") }] };
}

function task() {
  const now = new Date().toISOString();
  const status = { status: "working", statusMessage: odd("Status") };
  return { taskId: odd("Task"), ...status, createdAt: now, lastUpdatedAt: now, ttl: null };
}

async function answer({ method, params }) {
  const inputSchema = { type: "object" };
  switch (method === "tools/call" ? params.name : method) {
    case "initialize":
      return {
        protocolVersion: "2025-11-25",
        capabilities: {
          tools: {},
          resources: {},
          tasks: { list: {}, requests: { tools: { call: {} } } },
        },
        serverInfo: { name: odd("Software"), version: odd("Version") },
        instructions: odd("Instructions"),
      };
    case "tools/list":
      return {
        tools: [
          {
            name: odd("Name"),
            title: odd("Title"),
            description: odd("Description"),
            inputSchema: SCHEMA,
          },
          { name: "ask", inputSchema },
          { name: "give", inputSchema },
          { name: "task", inputSchema, execution: { taskSupport: "required" } },
        ],
      };
    case "ask":
      return askEverything(params._meta.progressToken);
    case "give":
      return RESULT;
    case "task":
      return { task: task() };
    case "tasks/get":
      return task();
    case "tasks/list":
      return { tasks: [task()] };
    case "resources/read":
      if (reads++ > 0) throw { code: -32002, message: odd("Gone") };
      return { contents: [{ uri: params.uri, text: odd("Read") }] };
    default:
      throw { code: -32601, message: odd("Error"), data: odd("Data") };
  }
}

console.log(odd("Banner"));
console.error(odd("Stderr"));
for await (const line of createInterface({ input: process.stdin })) {
  const message = JSON.parse(line);
  const { id, method } = message;
  if (method === undefined) awaited.get(id)?.();
  else if (id !== undefined) {
    answer(message).then(
      (result) => send({ id, result }),
      (error) => send({ id, error }),
    );
  }
}
