// A fresh home folder with one agent's settings, its three servers, its model and Taskwatch.

import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer, type RequestListener, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { dirname, join } from "node:path";
import type { Agent, ServerName, Values, Variables } from "../agents/agent.ts";
import { httpServer } from "../servers/http.ts";
import { type ReceivedCall, receivedCalls } from "../servers/ledger.ts";
import { ScriptedModel } from "./model.ts";
import { Session } from "./session.ts";
import { Taskwatch } from "./taskwatch.ts";

/** A folder to work in, and the variables of an agent that is started there. */
export type Project = Values & { folder: string };

export class Home {
  readonly agent: Agent;
  readonly taskwatch: Taskwatch;
  readonly north: Project;
  readonly south: Project;
  readonly #path: string;
  readonly #ledger: string;
  readonly #env: Variables;
  readonly #model: ScriptedModel;
  readonly #listeners: Server[] = [];
  readonly #sessions: Session[] = [];
  #modelUrl = "";
  #settingsFiles: string[] = [];

  constructor(agent: Agent, path: string) {
    this.agent = agent;
    this.#path = path;
    this.#ledger = join(path, "ledger.jsonl");
    // Without this an agent shares its scratch folder in /tmp with the user's own copy of it.
    const scratch = join(path, "tmp");
    mkdirSync(scratch);
    this.#env = { HOME: path, TMPDIR: scratch, PATH: `${dirname(process.execPath)}:/usr/bin:/bin` };
    this.#model = new ScriptedModel(agent.api);
    // Agents are not told of this folder, so their proxies find it only if `connect` names it.
    this.taskwatch = new Taskwatch(join(path, "data"), this.#env);
    this.north = newProject(path, "north");
    this.south = newProject(path, "south");
  }

  async setUp() {
    this.#modelUrl = await this.#listen((...exchange) => this.#model.serve(...exchange));
    const files = this.agent.files({
      modelUrl: this.#modelUrl,
      folders: [this.north.folder, this.south.folder],
      notes: this.#stdioServer("notes"),
      deploy: this.#stdioServer("deploy"),
      trackerUrl: `${await this.#listen(httpServer("issue-tracker", this.#ledger))}/mcp`,
    });
    for (const [file, text] of Object.entries(files)) {
      mkdirSync(dirname(join(this.#path, file)), { recursive: true });
      writeFileSync(join(this.#path, file), text);
    }
    this.#settingsFiles = Object.keys(files);
  }

  async connect() {
    await this.taskwatch.command("connect", this.agent.name, "--yes", "--calls", "ask");
  }

  async disconnect() {
    await this.taskwatch.command("disconnect", this.agent.name, "--yes");
  }

  startAgent(project: Project, options: string[] = []): Session {
    const env = { ...this.#env, ...this.agent.variables(this.#modelUrl, project) };
    const launch = { folder: project.folder, env, options, log: `${project.folder}.log` };
    const session = new Session(this.agent, this.#model, launch);
    this.#sessions.push(session);
    return session;
  }

  /** What the agent's files hold now, by their path in the home folder. */
  settings(): Record<string, string> {
    const read = (file: string) => readFileSync(join(this.#path, file), "utf8");
    return Object.fromEntries(this.#settingsFiles.map((file) => [file, read(file)]));
  }

  receivedCalls(): ReceivedCall[] {
    return receivedCalls(this.#ledger);
  }

  async close() {
    for (const session of this.#sessions) session.stop();
    for (const listener of this.#listeners) listener.close().closeAllConnections();
    await this.taskwatch.command("quit");
  }

  #stdioServer(name: ServerName) {
    const script = join(import.meta.dirname, "../servers/stdio.ts");
    return { command: process.execPath, args: [script, name, this.#ledger] };
  }

  async #listen(serve: RequestListener): Promise<string> {
    const listener = createServer(serve).listen(0, "127.0.0.1");
    this.#listeners.push(listener);
    await once(listener, "listening");
    return `http://127.0.0.1:${(listener.address() as AddressInfo).port}`;
  }
}

function newProject(home: string, name: string): Project {
  const folder = join(home, name);
  mkdirSync(folder);
  const [deployToken, trackerToken] = [`${name}-deploy-token`, `${name}-tracker-token`];
  return { folder, region: `${name}-region`, deployToken, trackerToken };
}
