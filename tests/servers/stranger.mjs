// A stdio server for the proxy's tests. It says things that an SDK would tidy away.
//
//   node stranger.mjs RECORD modern|legacy
//
// RECORD gets every frame that it receives. The tool "wait", and the legacy tool "task", work until
// RECORD.done exists.
import { appendFileSync, existsSync } from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

const [record, era] = process.argv.slice(2);
const isModern = era === "modern";
const OWN = "io.modelcontextprotocol";
const LISTS = ["tools", "resources", "prompts"];
// Spliced in as text, since JavaScript would round them.
const DIGITS = "[18446744073709551615,-9223372036854775807]";
const future = { numbers: "DIGITS" };

const tools = ["where", "roots", "odd", "primes", "refuse", "hang", "wait", "grow"].map((name) => ({
  name,
  inputSchema: { type: "object" },
  future,
  ...(name === "primes" && isModern && { outputSchema: { type: "array" } }),
}));
if (!isModern) {
  const execution = { taskSupport: "required" };
  tools.push({ name: "task", inputSchema: { type: "object" }, execution });
}

const replies = new Map();
const subscriptions = [];
let calls = 0;

const send = (frame) =>
  console.log(JSON.stringify({ jsonrpc: "2.0", ...frame }).replaceAll('"DIGITS"', DIGITS));
const text = (said) => ({ content: [{ type: "text", text: JSON.stringify(said) }] });
const never = new Promise(() => {});

function task() {
  const status = existsSync(`${record}.done`) ? "completed" : "working";
  const now = new Date().toISOString();
  const times = { createdAt: now, lastUpdatedAt: now, ttl: null, pollInterval: 100 };
  return { taskId: "only", status, statusMessage: "Digging", ...times };
}

async function roots(params) {
  if (isModern && !params.inputResponses) {
    return { resultType: "input_required", inputRequests: { key: { method: "roots/list" } } };
  }
  const ask = (resolve) => {
    replies.set(`roots-${calls}`, resolve);
    send({ id: `roots-${calls}`, method: "roots/list" });
  };
  const listed = isModern ? params.inputResponses.key : await new Promise(ask);
  return text(listed.roots.map((root) => root.uri));
}

async function wait() {
  while (!existsSync(`${record}.done`)) await sleep(20);
  return text("waited");
}

function grow({ list }) {
  const method = `notifications/${list}/list_changed`;
  if (!isModern) send({ method });
  for (const { id } of subscriptions.filter((it) => it.notifications[`${list}ListChanged`])) {
    send({ method, params: { _meta: { [`${OWN}/subscriptionId`]: id } } });
  }
  return text("grown");
}

function call(params) {
  calls += 1;
  switch (params.name) {
    case "where":
      return text({ pid: process.pid, cwd: process.cwd(), calls });
    case "roots":
      return roots(params);
    case "odd":
      return { content: [{ type: "hologram", future }], future, _meta: { "x.test/y": future } };
    case "primes":
      return { content: [], structuredContent: [2, 3, 5] };
    case "refuse":
      throw { code: -31999, message: "No <b>way</b>", data: future };
    case "wait":
      return wait();
    case "grow":
      return grow(params.arguments);
    case "task":
      return { task: task() };
    default:
      return never;
  }
}

function answer({ id, method, params }) {
  const capabilities = {
    ...Object.fromEntries(LISTS.map((list) => [list, { listChanged: true }])),
    tasks: { requests: { tools: { call: {} } } },
  };
  if (method === (isModern ? "server/discover" : "initialize")) {
    return isModern
      ? { supportedVersions: ["2026-07-28"], capabilities }
      : { protocolVersion: "2025-11-25", capabilities };
  }
  switch (method) {
    case "subscriptions/listen": {
      const { notifications } = params;
      subscriptions.push({ id, notifications });
      const _meta = { [`${OWN}/subscriptionId`]: id };
      send({
        method: "notifications/subscriptions/acknowledged",
        params: { _meta, notifications },
      });
      return never;
    }
    case "ping":
      return {};
    case "tools/list":
      return { tools, future };
    case "tools/call":
      return call(params);
    case "tasks/get":
      return task();
    case "tasks/result":
      return { ...text("dug"), _meta: { [`${OWN}/related-task`]: { taskId: "only" } } };
    case "resources/read":
      if (params.uri === "test://slow") return never;
      if (params.uri === "test://odd") return { contents: [], future };
      throw { code: -31998, message: "Not here", data: future };
    default:
      throw { code: -32601, message: "No such method" };
  }
}

async function serve(request) {
  try {
    const result = await answer(request);
    send({ id: request.id, result: isModern ? { resultType: "complete", ...result } : result });
  } catch (error) {
    send({ id: request.id, error });
  }
}

for await (const line of createInterface({ input: process.stdin })) {
  appendFileSync(record, `${line}\n`);
  const frame = JSON.parse(line);
  if (!frame.method) replies.get(frame.id)?.(frame.result);
  else if (frame.id !== undefined) serve(frame);
}
