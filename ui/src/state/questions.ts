// Which open input is on screen, and which were put off.

import { create } from "zustand";
import {
  type Answer,
  type ClosedInput,
  type Conditions,
  execute,
  type InputId,
  type InputView,
  type RuleSpan,
  type RunId,
} from "../backend";
import { useEngine } from "./engine";
import { acknowledge, notify } from "./notices";

type Queue = {
  shown: InputId | null;
  /** These do not open by themselves: they were put off, or answered a moment ago. */
  passed: ReadonlySet<InputId>;
};

export const useQueue = create<Queue>(() => ({ shown: null, passed: new Set() }));

const answeredHere = new Set<InputId>();

export function showInput(input: InputId) {
  useQueue.setState({ shown: input });
}

/** The question that may open by itself, which none does in place of another. */
export function nextInput(inputs: InputView[], { shown, passed }: Queue): InputView | undefined {
  if (inputs.some(({ id }) => id === shown)) return undefined;
  return inputs.find(({ id }) => !passed.has(id));
}

export function showNextInput() {
  const next = nextInput(useEngine.getState().inputs, useQueue.getState());
  if (next) showInput(next.id);
}

/** Closes the dialog on all that is open now. Only a new question opens it again. */
export function putOff() {
  const open = useEngine.getState().inputs.map((input) => input.id);
  useQueue.setState({ shown: null, passed: new Set(open) });
}

/** With a span, the answer also becomes a rule. With conditions, a policy allows such calls. */
export async function sendAnswer(
  input: InputId,
  answer: Answer,
  lasting: RuleSpan | Conditions | null,
) {
  answeredHere.add(input);
  try {
    if (lasting === null) await execute({ type: "answer", input, answer });
    else if (typeof lasting === "string")
      await execute({ type: "answerAndRemember", input, answer, span: lasting });
    else await execute({ type: "approveAndAllow", input, answer, conditions: lasting });
  } catch (thrown) {
    answeredHere.delete(input);
    const isGone = useEngine.getState().inputs.every(({ id }) => id !== input);
    if (isGone) notify("The question was closed before your answer reached it.");
    throw thrown;
  }
  if (lasting) acknowledge("Answered, and listed under Rules");
  moveOn(input);
}

export function noteClosedInputs(closed: ClosedInput[]) {
  for (const { id, withdrawn } of closed) {
    if (useQueue.getState().shown === id) {
      if (withdrawn !== null) closeWithNotice(`The question was withdrawn. ${withdrawn}`);
      else if (answeredHere.has(id)) moveOn(id);
      else closeWithNotice("The question was answered elsewhere.");
    }
    answeredHere.delete(id);
  }
}

/** The person may be about to answer it, so no other question takes its place. */
function closeWithNotice(reason: string) {
  notify(reason);
  putOff();
}

function moveOn(from: InputId) {
  useQueue.setState(({ shown, passed }) => {
    if (shown !== from) return {};
    const { inputs } = useEngine.getState();
    const next = inputs.find(({ id }) => id !== from && !passed.has(id));
    return { shown: next?.id ?? null, passed: new Set(passed).add(from) };
  });
}

/** The oldest of the run's own, or else of those that it may have asked. */
export function questionOf(run: RunId): InputView | undefined {
  const { inputs } = useEngine.getState();
  return inputs.find((it) => it.run === run) ?? inputs.find((it) => it.candidates.includes(run));
}
