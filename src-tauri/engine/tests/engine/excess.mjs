// A legacy stdio server whose tool `work` goes as far as its argument `give` says.

import { createInterface } from "node:readline";

const write = (text) => process.stdout.write(text);
const send = (frame) => write(`${JSON.stringify({ jsonrpc: "2.0", ...frame })}\n`);
// The id comes last, as the official TypeScript server has it.
const reply = (id, result) => write(`{"result":${result},"jsonrpc":"2.0","id":${id}}\n`);
const nested = (depth) => "[".repeat(depth) + "]".repeat(depth);
const form = (requestedSchema) => ({
  method: "elicitation/create",
  params: { message: "Well?", requestedSchema },
});

/** Each level names the next twice. */
function doubling(levels, wrap = (schema) => schema) {
  const $defs = { [`d${levels}`]: { type: "object" } };
  for (let level = 0; level < levels; level++) {
    const next = { $ref: `#/$defs/d${level + 1}` };
    $defs[`d${level}`] = { allOf: [next, next] };
  }
  return { $defs, ...wrap({ $ref: "#/$defs/d0" }) };
}

const twice = { items: { $ref: "#/properties/a" } };
const tools = [
  { name: "work" },
  { name: "recursive", outputSchema: { properties: { a: { allOf: [twice, twice] } } } },
  { name: "dormant", inputSchema: doubling(40, (unused) => ({ properties: { unused } })) },
];

const waiting = [];
const gifts = {
  wait: (id) => waiting.push(id),
  release: (id) => {
    for (const each of [...waiting.splice(0), id]) reply(each, '{"content":[]}');
  },
  long: (id) => reply(id, `{"text":"${"x".repeat(200 << 20)}"}`),
  large: (id) => reply(id, `{"content":[{"type":"text","text":"${"x ".repeat(15 << 20)}"}]}`),
  many: (id) => reply(id, `{"list":[${"0,".repeat(20_000_000)}0]}`),
  deep: (id) => reply(id, `{"a":${nested(1_000_000)}}`),
  nested: (id) => reply(id, `{"content":[],"structuredContent":{"a":${nested(100)}}}`),
  deepQuestion: () =>
    write(`{"jsonrpc":"2.0","id":"q","method":"elicitation/create","params":${nested(500)}}\n`),
  doublingForm: () => send({ id: "q", ...form(doubling(40)) }),
  questions: () => {
    for (let id = 0; id < 2000; id++) send({ id: `q${id}`, ...form({}) });
  },
  torrent: (id, { _meta: { progressToken } }) => {
    const line = (progress) =>
      `{"jsonrpc":"2.0","method":"notifications/progress","params":${JSON.stringify({ progressToken, progress })}}\n`;
    write(Array.from({ length: 30_000 }, (_, n) => line(n + 1)).join(""));
    waiting.push(id);
  },
  flood: (id, { _meta: { progressToken } }) => {
    for (let n = 1; n <= 30_000; n++) {
      const params = { progressToken, progress: n, message: `step ${n}` };
      send({ method: "notifications/progress", params });
      send({ method: "notifications/message", params: { level: "info", data: `line ${n}` } });
      process.stderr.write(`stderr ${n}\n`);
    }
    reply(id, '{"content":[]}');
  },
};

const listings = {
  endless: (cursor) => ({ tools: [], nextCursor: `${cursor}.`.slice(-5000) }),
  crowded: (cursor) => ({ tools: Array(5000).fill({ name: "a" }), nextCursor: `${cursor}.` }),
  heavy: (cursor) => ({ tools: [{ name: "x".repeat(20 << 20) }], nextCursor: `${cursor}.` }),
};
const list = listings[process.argv[2]] ?? (() => ({ tools }));

createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined || !method) return;
  if (method === "initialize") send({ id, result: { protocolVersion: "2025-11-25" } });
  else if (method === "tools/list") send({ id, result: list(params.cursor ?? "") });
  else if (method === "tools/call") gifts[params.arguments.give](id, params);
  else send({ id, error: { code: -32601, message: "Method not found" } });
});
