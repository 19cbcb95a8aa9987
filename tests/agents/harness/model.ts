// A model that leaves each request open until the scenario says what the reply is.

import type { IncomingMessage, ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import type { Api, Turn } from "../models/api.ts";

export interface OpenTurn extends Turn {
  reply(events: string[]): void;
}

export class ScriptedModel {
  readonly #api: Api;
  readonly #open: { body: string; turn: OpenTurn }[] = [];

  constructor(api: Api) {
    this.#api = api;
  }

  /** Agents that run at once share the model, and are told apart by their prompts. */
  takeTurn(prompt: string): OpenTurn | undefined {
    const index = this.#open.findIndex(({ body }) => body.includes(prompt));
    return index < 0 ? undefined : this.#open.splice(index, 1)[0]?.turn;
  }

  async serve(request: IncomingMessage, response: ServerResponse) {
    if (!this.#api.path.test(request.url ?? "")) {
      response.writeHead(404).end();
      return;
    }
    const body = await text(request);
    const reply = (events: string[]) =>
      response.writeHead(200, { "content-type": "text/event-stream" }).end(events.join(""));
    const turn = { ...this.#api.read(body), reply };
    // A request without tools is no part of the conversation: it asks for a title or the like.
    if (turn.tools.length === 0) reply(this.#api.say("A scripted session"));
    else this.#open.push({ body, turn });
  }
}
