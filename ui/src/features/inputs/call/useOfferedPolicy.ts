// The policy that a held call suggests, as the person has adjusted it, and what it would have done.

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { type ArgumentCondition, type Conditions, execute, type InputId } from "../../../backend";

/** The conditions that the person has changed, by their pointers. */
export type PolicyDraft = Record<string, { isOn: boolean; value?: string }>;
export type Row = ArgumentCondition & { isOn: boolean };
export type Offer = ReturnType<typeof useOfferedPolicy>;

/** Asks for nothing while there is no `draft`. */
export function useOfferedPolicy(input: InputId, json: string, draft: PolicyDraft | null) {
  const suggestion = useQuery({
    queryKey: ["suggestedPolicy", input, json],
    queryFn: () => execute({ type: "suggestPolicy", input, arguments: json }),
    enabled: draft !== null,
    placeholderData: keepPreviousData,
  });
  const suggested = draft === null ? undefined : suggestion.data;
  const rows = (suggested?.conditions.arguments ?? []).map((condition): Row => {
    const { isOn = true, value = condition.value } = draft?.[condition.pointer] ?? {};
    return { ...condition, isOn, value };
  });
  const chosen = rows
    .filter((row) => row.isOn)
    .map(({ pointer, test, value }) => ({ pointer, test, value }));
  const conditions: Conditions | undefined = suggested && {
    ...suggested.conditions,
    arguments: chosen,
  };
  const trial = useQuery({
    queryKey: ["triedPolicy", input, conditions],
    queryFn: async () => (conditions ? execute({ type: "tryPolicy", input, conditions }) : null),
    placeholderData: keepPreviousData,
  });
  return {
    rows,
    conditions,
    unconstrained: suggested?.unconstrained ?? [],
    trial: trial.data,
    error: suggestion.error ?? trial.error,
    /** The conditions come from the arguments as they stand now. */
    isCurrent: conditions !== undefined && !suggestion.isPlaceholderData,
  };
}
