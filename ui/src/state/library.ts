// What the person keeps beside servers and runs: preferences, rules and saved calls.

import { execute, type Library, type Preference } from "../backend";
import { useEngine } from "./engine";

export function useLibrary(): Library {
  return useEngine((engine) => engine.library);
}

/** The change comes back through the feed. */
export function setPreference(preference: Preference) {
  return execute({ type: "setPreference", preference });
}
