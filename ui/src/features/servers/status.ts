// A server's state in a word.

import type { ServerStatus, ServerView } from "../../backend";
import type { Tone } from "../../shared/components/tone";

const STATUSES: Record<ServerStatus["type"], { word: string; tone: Tone }> = {
  idle: { word: "Not connected", tone: "dim" },
  connecting: { word: "Connecting", tone: "work" },
  connected: { word: "Connected", tone: "ok" },
  failed: { word: "Failed", tone: "bad" },
};

export function describeStatus({ status, signIn, isStopped }: ServerView): {
  word: string;
  tone: Tone;
} {
  if (isStopped) return { word: "Stopped", tone: "dim" };
  return signIn === "needed" ? { word: "Sign-in needed", tone: "ask" } : STATUSES[status.type];
}
