// Serves on stdio: node stdio.ts NAME LEDGER

import { createInterface } from "node:readline";
import { replyTo } from "./protocol.ts";

const [server, ledger] = process.argv.slice(2);
if (!server || !ledger) throw new Error("Usage: node stdio.ts NAME LEDGER");

const { REGION: region, API_TOKEN: token } = process.env;
const circumstances = { server, folder: process.cwd(), region, token };

createInterface(process.stdin)
  .on("line", async (line) => {
    const reply = await replyTo(JSON.parse(line), ledger, circumstances);
    if (reply) console.log(reply);
  })
  .on("close", () => process.exit());
