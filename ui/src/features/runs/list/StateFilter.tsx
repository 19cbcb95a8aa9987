// Narrows the list to any number of states.

import { SelectMany, type SelectOption } from "../../../shared/components/Select";
import { STATES, TOOL_ERROR } from "../../../shared/runs/words";
import { narrow, type StateChoice } from "../../../state/navigation";

const PROBLEMS: StateChoice[] = ["tool_error", "failed", "timed_out", "interrupted", "lost"];
const LIVE_OR_WELL: StateChoice[] = ["starting", "working", "needs_input", "completed"];
const EVERY_STATE: StateChoice[] = [...LIVE_OR_WELL, ...PROBLEMS, "cancelled", "handed_off"];

const titleOf = (state: StateChoice) => (state === "tool_error" ? TOOL_ERROR : STATES[state].word);

export function StateFilter({
  chosen,
  onlyProblems,
}: {
  chosen: StateChoice[];
  onlyProblems: boolean;
}) {
  const offered = onlyProblems ? PROBLEMS : EVERY_STATE;
  const options: SelectOption<StateChoice | "any">[] = [
    ["any", "Any state"],
    ...offered.map((state) => [state, titleOf(state)] as const),
  ];

  function change(ticked: (StateChoice | "any")[]) {
    const clears = chosen.length > 0 && ticked.includes("any");
    const states = clears ? [] : offered.filter((state) => ticked.includes(state));
    narrow({ states: states.length > 0 ? states : undefined });
  }

  const named = chosen.length > 2 ? `${chosen.length} states` : chosen.map(titleOf).join(", ");
  return (
    <SelectMany
      className={chosen.length > 0 ? "filter chosen" : "filter"}
      aria-label="Filter by state"
      options={options}
      shown={named || "Any state"}
      values={chosen.length > 0 ? chosen : ["any"]}
      onChange={change}
    />
  );
}
