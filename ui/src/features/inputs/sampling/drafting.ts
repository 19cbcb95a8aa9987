// The model calls that are under way. They go on while their question is put off.

import { create } from "zustand";
import { type Draft, execute, type Failure, type InputId, toFailure } from "../../../backend";

type Drafting = Record<InputId, "busy" | Failure | undefined>;

const useStatuses = create<Drafting>(() => ({}));

export function useDrafting(input: InputId) {
  const status = useStatuses((all) => all[input]);
  const set = (status: Drafting[InputId]) => useStatuses.setState({ [input]: status });
  const fail = (thrown: unknown) => {
    const failure = toFailure(thrown);
    // It was stopped, or its question closed.
    set(failure.code === "conflict" ? undefined : failure);
  };

  async function start(onDraft: (draft: Draft) => void) {
    set("busy");
    try {
      onDraft(await execute({ type: "draftReply", input }));
      set(undefined);
    } catch (thrown) {
      fail(thrown);
    }
  }

  return {
    busy: status === "busy",
    error: status === "busy" ? undefined : status,
    start,
    stop: () => execute({ type: "stopDraft", input }).catch(fail),
  };
}
