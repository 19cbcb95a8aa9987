// A server for the crash test. It outlives the host, and notes all that it is sent.
//   node ledger.mjs FILE PORT              serves /modern and /legacy
//   node ledger.mjs FILE modern|legacy     serves stdio
// FILE gets a line for each call, task and answer, and is never read: all state is in memory.
// A call's `name` argument is unique. Its questions are several for roots, which the host answers
// by itself, and then a form for the person.
import { appendFileSync } from "node:fs";
import { createServer } from "node:http";
import { createInterface } from "node:readline";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

const [file, where] = process.argv.slice(2);
const ROOTS_QUESTIONS = 6;
const RELATED_TASK = "io.modelcontextprotocol/related-task";
const isOnStdio = Number.isNaN(Number(where));
const tools = [
  { name: "plain" },
  { name: "rounds" },
  { name: "asks" },
  { name: "task", execution: { taskSupport: "required" } },
];
/** By a call's name: the question that it is at, and the last one that was sent. */
const [steps, asked] = [new Map(), new Map()];

const note = (name, entry) => appendFileSync(file, `${JSON.stringify({ name, ...entry })}\n`);
const text = (name) => ({ content: [{ type: "text", text: name }] });
const dawdle = (longest = 120) => sleep(Math.random() * longest);

function question(name, step) {
  if (step < ROOTS_QUESTIONS) return { method: "roots/list", params: {} };
  const requestedSchema = { type: "object", properties: { word: { type: "string" } } };
  return { method: "elicitation/create", params: { message: name, requestedSchema } };
}

function takeAnswer(name, step, answer) {
  note(name, { step, ...(step === ROOTS_QUESTIONS && { word: answer?.content?.word ?? "" }) });
  if (steps.get(name) === step) steps.set(name, step + 1);
}

function describe(name) {
  const step = steps.get(name);
  if (step === undefined) throw { code: -32602, message: "No such task" };
  const task = { taskId: name, pollInterval: 100, pollIntervalMs: 100 };
  if (step > ROOTS_QUESTIONS) return { ...task, status: "completed", result: text(name) };
  return { ...task, status: "input_required", inputRequests: { [step]: question(name, step) } };
}

async function call({ name: tool, arguments: { name }, requestState, inputResponses }, peer) {
  const round = Number(requestState ?? 0);
  note(name, { round, isTask: tool === "task" });
  if (tool === "task" || tool === "asks") steps.set(name, 0);
  if (round > 0) takeAnswer(name, round - 1, inputResponses.key);
  await dawdle(isOnStdio && tool === "plain" ? 2000 : undefined);
  if (tool === "task") {
    const task = { taskId: name, status: "working", pollInterval: 100, pollIntervalMs: 100 };
    return peer.isModern ? { ...task, resultType: "task" } : { task };
  }
  if (tool === "asks") return askInTurn(name, peer, {});
  if (tool === "plain" || round > ROOTS_QUESTIONS) return text(name);
  const inputRequests = { key: question(name, round) };
  return { resultType: "input_required", inputRequests, requestState: String(round + 1) };
}

async function askInTurn(name, peer, _meta) {
  // A new stream is sent the open question again, as a resumed one would be. A pipe gets it once.
  const sent = isOnStdio ? asked : new Map();
  while (steps.get(name) <= ROOTS_QUESTIONS && !peer.isGone()) {
    const step = steps.get(name);
    if (sent.get(name) !== step) {
      sent.set(name, step);
      const { method, params } = question(name, step);
      peer.send({ id: `${name}/${step}`, method, params: { ...params, _meta } });
    }
    await sleep(20);
  }
  return text(name);
}

async function result({ method, params }, peer) {
  const capabilities = { tasks: { requests: { tools: { call: {} } } } };
  switch (method) {
    case "server/discover":
      return { supportedVersions: peer.isModern ? ["2026-07-28"] : [] };
    case "initialize":
      return { protocolVersion: "2025-11-25", capabilities };
    case "tools/list":
      return { tools };
    case "tools/call":
      return call(params, peer);
    case "tasks/get":
      return describe(params.taskId);
    case "tasks/result":
      return askInTurn(params.taskId, peer, { [RELATED_TASK]: { taskId: params.taskId } });
    case "tasks/update":
      // Long enough, at times, for the next host to find the question still listed.
      await dawdle(Math.random() < 0.05 ? 2000 : undefined);
      for (const [step, answer] of Object.entries(params.inputResponses)) {
        takeAnswer(params.taskId, Number(step), answer);
      }
      await dawdle();
      return {};
    default:
      return {};
  }
}

const isRequest = (frame) => frame.method && frame.id !== undefined;

async function serve(frame, peer) {
  if (isRequest(frame)) {
    await result(frame, peer).then(
      (result) => peer.send({ id: frame.id, result }),
      (error) => peer.send({ id: frame.id, error }),
    );
  } else if (!frame.method) {
    const [name, step] = frame.id.split("/");
    takeAnswer(name, Number(step), frame.result);
    await dawdle();
  }
}

const line = (frame) => JSON.stringify({ jsonrpc: "2.0", ...frame });

async function serveHttp(request, response) {
  // A host that is killed halfway through a request has sent no frame.
  const frame = request.method === "POST" && (await json(request).catch(() => undefined));
  if (!frame) return response.writeHead(405).end();
  if (!isRequest(frame)) response.statusCode = 202;
  else response.writeHead(200, { "content-type": "text/event-stream", "mcp-session-id": "only" });
  await serve(frame, {
    isModern: request.url === "/modern",
    send: (sent) => response.write(`data: ${line(sent)}\n\n`),
    isGone: () => response.closed,
  });
  response.end();
}

if (isOnStdio) {
  const send = (frame) => console.log(line(frame));
  const peer = { isModern: where === "modern", send, isGone: () => false };
  for await (const received of createInterface(process.stdin)) serve(JSON.parse(received), peer);
  process.exit();
} else {
  createServer(serveHttp).listen(Number(where), "127.0.0.1");
}
