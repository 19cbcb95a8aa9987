// Serves on HTTP, inside the test's own process.

import type { RequestListener } from "node:http";
import { text } from "node:stream/consumers";
import { replyTo } from "./protocol.ts";

export function httpServer(server: string, ledger: string): RequestListener {
  return async (request, response) => {
    if (request.method !== "POST") return response.writeHead(405).end();
    const token = request.headers.authorization?.replace(/^Bearer /, "");
    const reply = await replyTo(JSON.parse(await text(request)), ledger, { server, token });
    if (!reply) return response.writeHead(202).end();
    return response.writeHead(200, { "content-type": "application/json" }).end(reply);
  };
}
