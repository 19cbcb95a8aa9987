// The page's only way to the engine and the desktop. Nothing outside this folder imports Tauri.

import { Channel } from "@tauri-apps/api/core";
import {
  type Command,
  commands,
  type PageRequest,
  type Reply,
  type RunId,
  type Update,
} from "./bindings";

export type * from "./bindings";
export type { Error as Failure, Event as EngineEvent } from "./bindings";

export { toFailure } from "./failure";

type Replies = { [R in Reply as R["type"]]: Required<R>["value"] };

/** Runs a command and gives the reply of the same name. Rejects with a `Failure`. */
export async function execute<C extends Command>(command: C): Promise<Replies[C["type"]]> {
  const reply = await commands.execute(command);
  if (reply.type !== command.type) {
    throw new Error(`The engine answered ${command.type} with ${reply.type}.`);
  }
  return reply.value as Replies[C["type"]];
}

/** A run's result, as JSON in UTF-8. */
export async function readResult(run: RunId): Promise<Uint8Array | null> {
  const bytes = new Uint8Array(await commands.readResult(run));
  return bytes.length > 0 ? bytes : null;
}

/** Delivers a snapshot and then every change. Subscribing again ends the earlier subscription. */
export function subscribe(onUpdate: (update: Update) => void): Promise<void> {
  return commands.subscribe(new Channel(onUpdate));
}

/** Delivers what a click on a notification or in the tray asks the page to show. */
export function listenForPageRequests(onRequest: (request: PageRequest) => void): Promise<void> {
  return commands.listenForPageRequests(new Channel(onRequest));
}

export const { quit, startsAtLogin, setStartAtLogin, proxyLaunch, tryNotificationCommand } =
  commands;
export const {
  pickFolder,
  pickReference,
  pickReferenceDestination,
  pickServerList,
  saveFile,
  copyText,
  openLink,
  openInputUrl,
  beginSignIn,
} = commands;
