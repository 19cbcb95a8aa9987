// What the person has decided about each entry of a preview.

import type { ImportChoice, ImportEntry, ImportList } from "../../../backend";

export type Decision = ImportChoice & { chosen: boolean };

export function canAdd({ standing }: ImportEntry): boolean {
  return standing.type === "new" || standing.type === "clash";
}

export function addable(lists: ImportList[] = []): ImportEntry[] {
  return lists.flatMap((list) => list.entries).filter(canAdd);
}

/** `changes` holds only what the person touched, so the rest follows a fresh preview. */
export function decisionOn(entry: ImportEntry, changes?: Partial<Decision>): Decision {
  const { key, name, standing, disabled } = entry;
  return {
    key,
    name: standing.type === "clash" ? standing.suggestion : name,
    values: {},
    chosen: !disabled,
    ...changes,
  };
}
