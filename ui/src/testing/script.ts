// The engine's side of a component test: the replies to give, and the commands that came.

import { vi } from "vitest";
import type { Command, execute, Failure } from "../backend";

type Name = Command["type"];
type Named<N extends Name> = Extract<Command, { type: N }>;
type ReplyTo<N extends Name> = Awaited<ReturnType<typeof execute<Named<N>>>>;

const replies = new Map<Name, (command: never) => unknown>();
const received: Command[] = [];
const unscripted: Name[] = [];

export const backend = {
  async execute(command: Command) {
    received.push(command);
    const reply = replies.get(command.type);
    if (reply) return reply(command as never);
    unscripted.push(command.type);
    throw new Error(`No reply to ${command.type}.`);
  },
  readResult: vi.fn<() => Promise<Uint8Array | null>>(),
  pickFolder: vi.fn<(start: string | null) => Promise<string | null>>(),
  quit: vi.fn(async () => {}),
  copyText: vi.fn(async (_text: string) => null),
  openLink: vi.fn(async (_url: string) => null),
  openInputUrl: vi.fn(async (_input: string) => null),
};

export function onCommand<N extends Name>(
  name: N,
  reply: (command: Named<N>) => ReplyTo<N> | Promise<ReplyTo<N>>,
) {
  replies.set(name, reply);
}

export function refuse(message: string, code: Failure["code"] = "invalid_input"): Promise<never> {
  return Promise.reject({ code, message, rpcCode: null, detail: null } satisfies Failure);
}

export function sent<N extends Name>(name: N): Named<N>[] {
  return received.filter((command): command is Named<N> => command.type === name);
}

/** Gives the commands that came with no reply in the script. */
export function resetScript(): Name[] {
  replies.clear();
  received.length = 0;
  vi.resetAllMocks();
  return unscripted.splice(0);
}
