// An MCP 2025-11-25 server that does as little as it can for each frame. It serves stdio, or with
// the argument `http`, a loopback port that it prints.

import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { createInterface } from "node:readline";
import type { Writable } from "node:stream";
import { poll, statusOf } from "./tasks.ts";
import { type Call, TOOLS, type ToolName } from "./tools.ts";

type Frame = {
  id?: number | string;
  method?: string;
  params?: {
    name?: ToolName;
    arguments?: Call["args"];
    taskId?: string;
    _meta?: { progressToken?: unknown };
  };
};

const GREETING = {
  protocolVersion: "2025-11-25",
  serverInfo: { name: "load", version: "1" },
  capabilities: { tools: {}, logging: {}, tasks: { requests: { tools: { call: {} } } } },
};
const DECLARATIONS = Object.keys(TOOLS).map((name) => ({
  name,
  inputSchema: { type: "object" },
  execution: { taskSupport: ["task", "finished"].includes(name) ? "required" : "forbidden" },
}));

const asked = new Map<unknown, (answer: Frame) => void>();

/** The reply as JSON, if the frame wants one. */
async function receive(frame: Frame, send: Call["send"]): Promise<string | undefined> {
  const { id, method } = frame;
  if (method === undefined) asked.get(id)?.(frame);
  if (method === undefined || id === undefined) return undefined;
  const result = await perform(frame, send);
  const error = { code: -32601, message: `The load server cannot serve this ${method}.` };
  return JSON.stringify({ jsonrpc: "2.0", id, ...(result ? { result } : { error }) });
}

function perform({ method, params = {} }: Frame, send: Call["send"]) {
  async function ask(method: string, params: object) {
    const id = crypto.randomUUID();
    const answer = new Promise((resolve) => asked.set(id, resolve));
    await send([JSON.stringify({ jsonrpc: "2.0", id, method, params })]);
    return answer;
  }
  switch (method) {
    case "initialize":
      return GREETING;
    case "ping":
    case "logging/setLevel":
      return {};
    case "tools/list":
      return { tools: DECLARATIONS };
    case "tasks/get":
      return poll(params.taskId ?? "");
    case "tasks/result":
      return statusOf(params.taskId ?? "") === "completed" ? { content: [] } : undefined;
    case "tools/call": {
      const { name, arguments: args = {}, _meta } = params;
      return name && TOOLS[name]({ args, progressToken: _meta?.progressToken, send, ask });
    }
    default:
      return undefined;
  }
}

async function write(stream: Writable, text: string) {
  if (!stream.write(text)) await once(stream, "drain");
}

function serveStdio() {
  const send = (frames: string[]) => write(process.stdout, `${frames.join("\n")}\n`);
  createInterface(process.stdin).on("line", async (line) => {
    const reply = await receive(JSON.parse(line), send);
    if (reply) await send([reply]);
  });
}

function serveHttp() {
  const server = createServer((request, response) => {
    if (request.method !== "POST") return void response.writeHead(405).end();
    const events = (frames: string[]) => frames.map((frame) => `data: ${frame}\n\n`).join("");
    function send(frames: string[]) {
      if (!response.headersSent) response.writeHead(200, { "content-type": "text/event-stream" });
      return write(response, events(frames));
    }
    let body = "";
    request.setEncoding("utf8").on("data", (text) => {
      body += text;
    });
    request.on("end", async () => {
      const reply = await receive(JSON.parse(body), send);
      if (!reply) response.writeHead(202).end();
      else if (response.headersSent) response.end(events([reply]));
      else response.setHeader("content-type", "application/json").end(reply);
    });
  });
  server.keepAliveTimeout = 120_000;
  server.listen({ host: "127.0.0.1", port: 0, backlog: 4096 }, () => {
    console.log(`http://127.0.0.1:${(server.address() as AddressInfo).port}/mcp`);
  });
}

if (process.argv[2] === "http") serveHttp();
else serveStdio();
