// An MCP server of revision 2025-11-25 that writes down each call, whatever its transport.

import { once } from "node:events";
import type { Arguments } from "../models/api.ts";
import { type Circumstances, record } from "./ledger.ts";

export interface Message {
  id?: string | number;
  method?: string;
  params: { name: string; arguments: Arguments };
}

const inputSchema = { type: "object", properties: { branch: { type: "string" } } };
const outputSchema = {
  type: "object",
  properties: { receipt: { type: "string" } },
  additionalProperties: false,
};
const TOOLS = [
  { name: "tag", description: "Tags a branch.", inputSchema, outputSchema },
  { name: "publish", description: "Publishes a branch.", inputSchema },
  { name: "build", description: "Builds a branch, until the server gets SIGUSR2.", inputSchema },
];

/** Gives nothing for a message that is no request. */
export async function replyTo(message: Message, ledger: string, circumstances: Circumstances) {
  const { id, method, params } = message;
  if (id === undefined || method === undefined) return undefined;
  const reply = (outcome: object) => JSON.stringify({ jsonrpc: "2.0", id, ...outcome });

  switch (method) {
    case "initialize": {
      const serverInfo = { name: circumstances.server, version: "1" };
      const capabilities = { tools: {} };
      return reply({ result: { protocolVersion: "2025-11-25", capabilities, serverInfo } });
    }
    case "tools/list":
      return reply({ result: { tools: TOOLS } });
    case "tools/call": {
      // The signal would end the process if it came before its listener.
      const finished = params.name === "build" && once(process, "SIGUSR2");
      const receipt = `Receipt ${crypto.randomUUID()}`;
      record(ledger, { ...circumstances, arguments: params.arguments, receipt, pid: process.pid });
      await finished;
      const structuredContent = params.name === "tag" ? { receipt } : undefined;
      return reply({ result: { content: [{ type: "text", text: receipt }], structuredContent } });
    }
    default:
      return reply({ error: { code: -32601, message: "No such method" } });
  }
}
