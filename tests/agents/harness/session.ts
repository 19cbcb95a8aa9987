// One headless run of an agent, in which the scenario plays the model.

import assert from "node:assert/strict";
import { type ChildProcess, spawn } from "node:child_process";
import { appendFileSync } from "node:fs";
import type { Agent, ServerName, Variables } from "../agents/agent.ts";
import type { Arguments, Call, ToolName } from "../models/api.ts";
import type { OpenTurn, ScriptedModel } from "./model.ts";
import { until } from "./waiting.ts";

export interface Launch {
  folder: string;
  env: Variables;
  options: string[];
  /** Gets what the agent prints, and each result that the model sees. */
  log: string;
}

export class Session {
  readonly #agent: Agent;
  readonly #model: ScriptedModel;
  readonly #process: ChildProcess;
  readonly #log: string;
  readonly #prompt = `Do job ${crypto.randomUUID()}.`;
  #turn: OpenTurn | undefined;
  #calls = 0;

  constructor(agent: Agent, model: ScriptedModel, { folder, env, options, log }: Launch) {
    this.#agent = agent;
    this.#model = model;
    this.#log = log;
    const [program, ...args] = agent.command(this.#prompt);
    this.#process = spawn(program, [...args, ...options], {
      cwd: folder,
      env,
      stdio: ["ignore", "pipe", "pipe"],
    });
    for (const output of [this.#process.stdout, this.#process.stderr]) {
      output?.on("data", (text) => appendFileSync(log, text));
    }
  }

  async started() {
    await this.#currentTurn();
  }

  /** Gives the result as the model sees it. */
  async call(server: ServerName, tool: string, args: Arguments): Promise<string> {
    await this.startCall(server, tool, args);
    return this.result();
  }

  async startCall(server: ServerName, tool: string, args: Arguments) {
    const name = this.#agent.toolName(server, tool);
    await this.#idleUntilOffered(name);
    await this.#send({ ...name, arguments: args });
  }

  /** Of the latest call. */
  async result(): Promise<string> {
    const result = (await this.#currentTurn()).resultOf(this.#callId());
    assert(result !== undefined, "The agent gave its model no result.");
    return result;
  }

  async finish() {
    await this.#reply(this.#agent.api.say("The job is done."));
    await until("the agent to exit", () => this.#hasExited());
    assert.equal(this.#process.exitCode, 0);
  }

  /** For a scenario that failed. An agent that has exited is left alone. */
  stop() {
    this.#process.kill();
  }

  async #idleUntilOffered({ name, namespace }: ToolName) {
    await until(`the agent to offer ${name}`, async () => {
      const { tools } = await this.#currentTurn();
      if (tools.some((tool) => tool.name === name && tool.namespace === namespace)) return true;
      const { idleCall } = this.#agent;
      assert(idleCall, `The agent offers no ${name}, only ${tools.map((tool) => tool.name)}.`);
      await this.#send(idleCall);
      return false;
    });
  }

  async #send(call: Omit<Call, "id">) {
    this.#calls += 1;
    await this.#reply(this.#agent.api.call({ ...call, id: this.#callId() }));
  }

  async #reply(events: string[]) {
    (await this.#currentTurn()).reply(events);
    this.#turn = undefined;
  }

  async #currentTurn(): Promise<OpenTurn> {
    if (this.#turn) return this.#turn;
    this.#turn = await until("the agent to ask its model", () => {
      assert(!this.#hasExited(), "The agent exited in the middle of its turn.");
      return this.#model.takeTurn(this.#prompt);
    });
    const result = this.#turn.resultOf(this.#callId());
    if (result !== undefined) appendFileSync(this.#log, `The model sees: ${result}\n`);
    return this.#turn;
  }

  #callId(): string {
    return `call_${this.#calls}`;
  }

  #hasExited(): boolean {
    return this.#process.exitCode !== null || this.#process.signalCode !== null;
  }
}
