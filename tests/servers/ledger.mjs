// A server for the crash test. It outlives the host, and counts all that it is sent.
//   node ledger.mjs PORT     serves /modern and /legacy, and the counts at /ledger
// A call's `name` argument is unique. Its questions are several for roots, which the host answers
// by itself, and then a form for the person.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

const ROOTS_QUESTIONS = 6;
const RELATED_TASK = "io.modelcontextprotocol/related-task";
const tools = [
  { name: "plain" },
  { name: "rounds" },
  { name: "task", execution: { taskSupport: "required" } },
];
const ledger = { calls: {}, tasks: {}, answers: {} };

const text = (name) => ({ content: [{ type: "text", text: name }] });
const dawdle = () => sleep(Math.random() * 120);

function question(name, step) {
  if (step < ROOTS_QUESTIONS) return { method: "roots/list", params: {} };
  const requestedSchema = { type: "object", properties: { word: { type: "string" } } };
  return { method: "elicitation/create", params: { message: name, requestedSchema } };
}

function noteAnswer(name, step, answer) {
  if (step === ROOTS_QUESTIONS && answer) {
    ledger.answers[name] = [...(ledger.answers[name] ?? []), answer.content?.word];
  }
}

function answerTask(name, step, answer) {
  noteAnswer(name, step, answer);
  if (ledger.tasks[name] === step) ledger.tasks[name] += 1;
}

function describe(name) {
  const step = ledger.tasks[name];
  const task = { taskId: name, pollInterval: 100, pollIntervalMs: 100 };
  if (step > ROOTS_QUESTIONS) return { ...task, status: "completed", result: text(name) };
  return { ...task, status: "input_required", inputRequests: { [step]: question(name, step) } };
}

async function call({ name: tool, arguments: { name }, requestState, inputResponses }, modern) {
  const round = Number(requestState ?? 0);
  ledger.calls[name] = [...(ledger.calls[name] ?? []), round];
  if (tool === "task") ledger.tasks[name] = 0;
  noteAnswer(name, round - 1, inputResponses?.key);
  await dawdle();
  if (tool === "task") {
    const task = { taskId: name, status: "working", pollInterval: 100, pollIntervalMs: 100 };
    return modern ? { ...task, resultType: "task" } : { task };
  }
  if (tool === "plain" || round > ROOTS_QUESTIONS) return text(name);
  const inputRequests = { key: question(name, round) };
  return { resultType: "input_required", inputRequests, requestState: String(round + 1) };
}

// Each new request for the result is sent the open question again, as a resumed stream would be.
async function legacyResult(name, send, response) {
  let asked = -1;
  while (ledger.tasks[name] <= ROOTS_QUESTIONS && !response.closed) {
    if (asked !== ledger.tasks[name]) {
      asked = ledger.tasks[name];
      const { method, params } = question(name, asked);
      const _meta = { [RELATED_TASK]: { taskId: name } };
      send({ id: `${name}/${asked}`, method, params: { ...params, _meta } });
    }
    await sleep(20);
  }
  return text(name);
}

async function result({ method, params }, modern, send, response) {
  const capabilities = { tasks: { requests: { tools: { call: {} } } } };
  switch (method) {
    case "server/discover":
      return { supportedVersions: modern ? ["2026-07-28"] : [] };
    case "initialize":
      return { protocolVersion: "2025-11-25", capabilities };
    case "tools/list":
      return { tools };
    case "tools/call":
      return call(params, modern);
    case "tasks/get":
      return describe(params.taskId);
    case "tasks/result":
      return legacyResult(params.taskId, send, response);
    case "tasks/update":
      await dawdle();
      for (const [step, answer] of Object.entries(params.inputResponses)) {
        answerTask(params.taskId, Number(step), answer);
      }
      await dawdle();
      return {};
    default:
      return {};
  }
}

createServer(async (request, response) => {
  if (request.url === "/ledger") return response.end(JSON.stringify(ledger));
  // A host that is killed halfway through a request has sent no frame.
  const frame = request.method === "POST" && (await json(request).catch(() => undefined));
  if (!frame) return response.writeHead(405).end();
  if (!frame.method) {
    const [name, step] = frame.id.split("/");
    answerTask(name, Number(step), frame.result);
    await dawdle();
  }
  if (!frame.method || frame.id === undefined) return response.writeHead(202).end();

  response.writeHead(200, { "content-type": "text/event-stream", "mcp-session-id": "only" });
  const send = (sent) => response.write(`data: ${JSON.stringify({ jsonrpc: "2.0", ...sent })}\n\n`);
  send({ id: frame.id, result: await result(frame, request.url === "/modern", send, response) });
  response.end();
}).listen(Number(process.argv[2]), "127.0.0.1");
