// A run's options as they are typed, and as the engine takes them.

import type { Limits, RunOptions, Setting } from "../../backend";
import { parseJson, writeJson } from "../json/values";
import { parseSpan, writeSpan } from "../text/time";

export type LimitsDraft = { timeout: string; deadline: string };
export type OptionsDraft = LimitsDraft & { headers: Setting[]; context: string };

export function startLimits(limits?: Limits): LimitsDraft {
  return {
    timeout: writeSpan(limits?.timeout ?? null),
    deadline: writeSpan(limits?.deadline ?? null),
  };
}

export function toLimits({ timeout, deadline }: LimitsDraft): Limits {
  return { timeout: parseSpan(timeout, "Timeout"), deadline: parseSpan(deadline, "Deadline") };
}

export function startOptions(options?: RunOptions): OptionsDraft {
  return {
    ...startLimits(options?.limits),
    headers: options?.headers ?? [],
    context: options?.context ?? "",
  };
}

export function toOptions(draft: OptionsDraft): RunOptions {
  return {
    limits: toLimits(draft),
    headers: filledIn(draft.headers),
    context: toContext(draft.context),
  };
}

/** Leaves out the rows that were added and never used. */
export function filledIn(settings: Setting[]): Setting[] {
  return settings
    .map((setting) => ({ ...setting, name: setting.name.trim() }))
    .filter(({ name, value }) => name !== "" || value !== "");
}

function toContext(text: string): string | null {
  try {
    return text.trim() === "" ? null : writeJson(parseJson(text));
  } catch (cause) {
    throw new Error(`Context: this is not JSON. ${(cause as Error).message}.`);
  }
}
