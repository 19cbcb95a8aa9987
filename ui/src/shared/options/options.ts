// A run's options as they are typed, and as the engine takes them.

import type { Limits, RunOptions, Setting } from "../../backend";
import { execute, toFailure } from "../../backend";
import { parseJson, writeJson } from "../json/values";
import { writeSpan } from "../text/time";

export type LimitsDraft = { timeout: string; deadline: string };
export type OptionsDraft = LimitsDraft & { headers: Setting[]; context: string };

export function startLimits(limits?: Limits): LimitsDraft {
  return {
    timeout: writeSpan(limits?.timeout ?? null),
    deadline: writeSpan(limits?.deadline ?? null),
  };
}

export async function toLimits({ timeout, deadline }: LimitsDraft): Promise<Limits> {
  return {
    timeout: await readSpan(timeout, "Timeout"),
    deadline: await readSpan(deadline, "Deadline"),
  };
}

/** Blank is no span at all. `field` is named in an error. */
export async function readSpan(text: string, field: string): Promise<number | null> {
  try {
    return text === "" ? null : await execute({ type: "readSpan", text });
  } catch (thrown) {
    throw new Error(`${field}: ${toFailure(thrown).message}`);
  }
}

export function startOptions(options?: RunOptions): OptionsDraft {
  return {
    ...startLimits(options?.limits),
    headers: options?.headers ?? [],
    context: options?.context ?? "",
  };
}

export async function toOptions(draft: OptionsDraft): Promise<RunOptions> {
  return {
    limits: await toLimits(draft),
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
