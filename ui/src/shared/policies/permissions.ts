// What can happen to an agent's call, in words.

import type { Permission } from "../../backend";
import type { Tone } from "../components/tone";

export const PERMISSIONS = [
  ["allow", "Allow"],
  ["ask", "Ask"],
  ["deny", "Deny"],
] as const;

export const PERMISSION_TONES: Record<Permission, Tone> = { allow: "ok", ask: "ask", deny: "bad" };
