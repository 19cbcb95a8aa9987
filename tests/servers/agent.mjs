// A coding agent: an official TypeScript client that launches `taskwatch proxy` as agents do.
//
//   node agent.mjs '{"era": "modern" | "legacy", "name", "command", "server", "roots"?}'
//
// It declares no capabilities, but for roots if it is given some. Each line of stdin is an order,
// and each line of stdout an event:
//
//   {id, method, params, progress?}   gives {id, progress}…, then {id, result | error}
//   {cancel: id}
//   {runOutTimers: true}              as if the timeouts of its requests had passed
//   {roots: [folder]}
//
// Unasked, it says {connected} or {refused}, {changed: list}, {stderr} and {fault}.
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

const settings = JSON.parse(process.argv[2]);
const isModern = settings.era === "modern";
const LISTS = ["tools", "resources", "prompts"];
const DAY = 86_400_000;

const say = (event) => console.log(JSON.stringify(event));
const describe = ({ code, message, data }) => ({ code, message, data });

const sdk = isModern ? "@modelcontextprotocol/client" : "@modelcontextprotocol/sdk/client";
const { Client } = await import(isModern ? sdk : `${sdk}/index.js`);
const { StdioClientTransport } = await import(isModern ? `${sdk}/stdio` : `${sdk}/stdio.js`);

const onChanged = (list) => ({
  autoRefresh: false,
  debounceMs: 0,
  onChanged: () => say({ changed: list }),
});
const client = new Client(
  { name: settings.name, version: "1" },
  {
    capabilities: settings.roots ? { roots: { listChanged: true } } : {},
    listChanged: Object.fromEntries(LISTS.map((list) => [list, onChanged(list)])),
    versionNegotiation: { mode: "auto" },
  },
);
client.onerror = (error) => say({ fault: error.message });
if (settings.roots) {
  const { ListRootsRequestSchema } = await import("@modelcontextprotocol/sdk/types.js");
  client.setRequestHandler(isModern ? "roots/list" : ListRootsRequestSchema, () => ({
    roots: settings.roots.map((folder) => ({ uri: pathToFileURL(folder).href })),
  }));
}

// The transport adds HOME, PATH and a few more, and passes on nothing else.
const transport = new StdioClientTransport({
  command: settings.command,
  args: ["proxy", settings.server],
  env: { TASKWATCH_HOME: process.env.TASKWATCH_HOME },
  stderr: "pipe",
});
createInterface({ input: transport.stderr }).on("line", (stderr) => say({ stderr }));
let protocol;
transport.setProtocolVersion = (version) => {
  protocol = version;
};

try {
  await client.connect(transport);
  const connected = {
    protocol: client.getNegotiatedProtocolVersion?.() ?? protocol,
    proxy: transport.pid,
    info: client.getServerVersion(),
    capabilities: client.getServerCapabilities(),
    instructions: client.getInstructions(),
  };
  say({ connected });
} catch (error) {
  say({ refused: describe(error) });
}

const METHODS = {
  "tools/call": (params, options) =>
    isModern ? client.callTool(params, options) : client.callTool(params, undefined, options),
  "tools/list": (...given) => client.listTools(...given),
  "resources/list": (...given) => client.listResources(...given),
  "resources/templates/list": (...given) => client.listResourceTemplates(...given),
  "resources/read": (...given) => client.readResource(...given),
  "prompts/list": (...given) => client.listPrompts(...given),
  "prompts/get": (...given) => client.getPrompt(...given),
  "completion/complete": (...given) => client.complete(...given),
};
const underWay = new Map();

// The client's own handler for a timeout is what runs, only sooner.
const timers = new Map();
const { setTimeout: startTimer } = globalThis;
globalThis.setTimeout = (handler, delay, ...given) => {
  const timer = startTimer(handler, delay, ...given);
  if (delay === DAY) timers.set(timer, handler);
  return timer;
};

function runOutTimers() {
  for (const [timer, handler] of timers) {
    clearTimeout(timer);
    handler();
  }
  timers.clear();
}

function request({ id, method, params, progress }) {
  underWay.set(id, new AbortController());
  const options = {
    signal: underWay.get(id).signal,
    timeout: DAY,
    onprogress: progress ? (made) => say({ id, progress: made }) : undefined,
  };
  METHODS[method](params, options).then(
    (result) => say({ id, result }),
    (error) => say({ id, error: describe(error) }),
  );
}

for await (const line of createInterface({ input: process.stdin })) {
  const order = JSON.parse(line);
  if (order.method) request(order);
  if (order.cancel) underWay.get(order.cancel).abort();
  if (order.runOutTimers) runOutTimers();
  if (order.roots) {
    settings.roots = order.roots;
    await client.sendRootsListChanged();
  }
}
await client.close();
