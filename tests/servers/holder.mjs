// A legacy MCP server whose tool "hold" returns only once the test says so.
//
//   node holder.mjs FOLDER [PORT]
//
// With a port it serves HTTP on loopback, and otherwise stdio. FOLDER/held gets a line for each call
// that is held, and FOLDER/answered one for each whose reply has been written. They are answered when
// the file FOLDER/go exists. The tool "task" makes a task, which is done at its first poll.

import { appendFileSync, existsSync } from "node:fs";
import { createServer } from "node:http";
import { createInterface } from "node:readline";

const [folder, port] = process.argv.slice(2);
const done = { content: [{ type: "text", text: "Done" }] };
const held = [];

function task(status) {
  const now = new Date().toISOString();
  return { taskId: "only", status, createdAt: now, lastUpdatedAt: now, ttl: null };
}

function result({ method, params }) {
  if (method === "initialize") {
    const capabilities = { tools: {}, tasks: { requests: { tools: { call: {} } } } };
    const serverInfo = { name: "holder", version: "1" };
    return { protocolVersion: "2025-11-25", capabilities, serverInfo };
  }
  if (method === "tools/list") {
    const tool = (name) => ({ name, inputSchema: { type: "object" } });
    return { tools: [tool("hold"), { ...tool("task"), execution: { taskSupport: "required" } }] };
  }
  if (method === "tools/call") return params.name === "task" ? { task: task("working") } : done;
  if (method === "tasks/get") return task("completed");
  if (method === "tasks/result") return done;
}

function serve(request, write) {
  const found = result(request);
  const body = found ? { result: found } : { error: { code: -32601, message: "No such method" } };
  const reply = JSON.stringify({ jsonrpc: "2.0", id: request.id, ...body });
  if (request.method !== "tools/call" || request.params.name !== "hold") return write(reply);
  held.push(() => write(reply, () => appendFileSync(`${folder}/answered`, "\n")));
  appendFileSync(`${folder}/held`, "\n");
}

setInterval(() => {
  if (existsSync(`${folder}/go`)) for (const answer of held.splice(0)) answer();
}, 20).unref();

const isRequest = (message) => message.method !== undefined && message.id !== undefined;

if (port) {
  createServer(async (request, response) => {
    if (request.method !== "POST") return response.writeHead(405).end();
    const message = JSON.parse(Buffer.concat(await request.toArray()));
    if (!isRequest(message)) return response.writeHead(202).end();
    serve(message, (reply, written) =>
      response.writeHead(200, { "content-type": "application/json" }).end(reply, written),
    );
  }).listen({ port: Number(port), host: "127.0.0.1", backlog: 2048 });
} else {
  for await (const line of createInterface({ input: process.stdin })) {
    const message = JSON.parse(line);
    if (!isRequest(message)) continue;
    serve(message, (reply, written) => process.stdout.write(`${reply}\n`, written));
  }
}
