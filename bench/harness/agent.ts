// The least of an MCP client on stdio, in an agent's place.

import { createInterface } from "node:readline";
import type { Call, ToolName } from "../load/tools.ts";
import { type Command, type Process, start } from "./processes.ts";
import { BINARY, envOf } from "./taskwatch.ts";

const REPLY_LIMIT = 60_000;
const GREETING = {
  protocolVersion: "2025-11-25",
  clientInfo: { name: "bench", version: "1" },
  capabilities: {},
};

type Frame = { id?: number; method?: string; result?: { isError?: boolean } };

export class Agent {
  /** Of the process that it talks to. */
  readonly pid: number;
  #server: Process;
  #waiting = new Map<number | undefined, (reply: Frame) => void>();
  #lastId = 0;

  private constructor(server: Process) {
    this.#server = server;
    this.pid = server.pid;
    createInterface(server.stdout).on("line", (line) => {
      const frame: Frame = JSON.parse(line);
      if (!frame.method) this.#waiting.get(frame.id)?.(frame);
    });
  }

  static async connect(command: Command, env: NodeJS.ProcessEnv): Promise<Agent> {
    const agent = new Agent(start(command, env));
    await agent.#request("initialize", GREETING);
    agent.#send({ method: "notifications/initialized" });
    await agent.#request("tools/list", {});
    return agent;
  }

  /** To the server `load`. The folder's host must be running, or it would outlive the row. */
  static throughProxy(folder: string): Promise<Agent> {
    return Agent.connect([BINARY, "proxy", "load"], envOf(folder));
  }

  call(name: ToolName, args: Call["args"] = {}): Promise<void> {
    return this.#request("tools/call", { name, arguments: args });
  }

  async #request(method: string, params: object) {
    this.#lastId += 1;
    const id = this.#lastId;
    let timer: NodeJS.Timeout | undefined;
    const reply = await new Promise<Frame | undefined>((resolve) => {
      timer = setTimeout(resolve, REPLY_LIMIT, undefined);
      this.#waiting.set(id, resolve);
      this.#send({ id, method, params });
    });
    clearTimeout(timer);
    this.#waiting.delete(id);
    if (!reply?.result || reply.result.isError) {
      throw new Error(`${method} failed: ${this.#server.output}`);
    }
  }

  #send(frame: object) {
    this.#server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...frame })}\n`);
  }
}
