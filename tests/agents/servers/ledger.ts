// A file with a line for each call that reached a server.

import { appendFileSync, existsSync, readFileSync } from "node:fs";
import type { Arguments } from "../models/api.ts";

export interface Circumstances {
  server: string;
  folder?: string;
  region?: string;
  token?: string;
}

export interface ReceivedCall extends Circumstances {
  arguments: Arguments;
  /** The text of the result, which no other call has. */
  receipt: string;
  pid: number;
}

export function record(ledger: string, call: ReceivedCall) {
  appendFileSync(ledger, `${JSON.stringify(call)}\n`);
}

export function receivedCalls(ledger: string): ReceivedCall[] {
  const lines = existsSync(ledger) ? readFileSync(ledger, "utf8").split("\n") : [];
  return lines.slice(0, -1).map((line) => JSON.parse(line));
}
