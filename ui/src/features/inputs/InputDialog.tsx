// The approval dialog: opens for a question when that disturbs nothing, and says who is asking.

import { CirclePause } from "lucide-react";
import { type ComponentType, useEffect } from "react";
import type { InputView, RunId } from "../../backend";
import { Dialog } from "../../shared/components/Dialog";
import { Pager } from "../../shared/components/Pager";
import { useEngine } from "../../state/engine";
import { selectRun, useNavigation } from "../../state/navigation";
import { nextInput, putOff, showInput, showNextInput, useQueue } from "../../state/questions";
import { isTyping } from "../../state/typing";
import { Asker, describeAsking } from "./Asker";
import { CallQuestion } from "./call/CallQuestion";
import { FormQuestion } from "./FormQuestion";
import { RootsQuestion } from "./RootsQuestion";
import { SamplingQuestion } from "./sampling/SamplingQuestion";
import { UrlQuestion } from "./UrlQuestion";
import "./inputs.css";

type Props = {
  /** Draws what a run did before it asked, which is another feature's to know. */
  lastSteps?: ComponentType<{ run: RunId; before: number }>;
};

export function InputDialog({ lastSteps }: Props) {
  const inputs = useEngine((engine) => engine.inputs);
  const queue = useQueue();
  const inOtherDialog = useNavigation((state) => state.dialog !== null);
  const view = useNavigation((state) => state.view.type);
  const input = inputs.find(({ id }) => id === queue.shown);
  const waiting = inOtherDialog ? undefined : nextInput(inputs, queue);

  useEffect(() => {
    if (!waiting) return undefined;
    const openUnlessTyping = () => isTyping() || showNextInput();
    openUnlessTyping();
    const timer = setInterval(openUnlessTyping, 500);
    return () => clearInterval(timer);
  }, [waiting]);

  // With nothing else to look at, the run that asks is what the person wants behind the dialog.
  useEffect(() => {
    const hasOwnPage = view === "server" || view === "overview";
    if (input?.run && !hasOwnPage && useNavigation.getState().run === null) selectRun(input.run);
  }, [input, view]);

  return input ? <OpenDialog input={input} inputs={inputs} lastSteps={lastSteps} /> : null;
}

function OpenDialog(props: Props & { input: InputView; inputs: InputView[] }) {
  const { input, inputs, lastSteps: LastSteps } = props;
  const { who, wants } = describeAsking(input);
  return (
    <Dialog label={`${who} ${wants}`} onClose={putOff}>
      <header>
        <CirclePause className="ask" />
        <Asker input={input} />
        <Pager
          noun="question"
          index={inputs.indexOf(input)}
          count={inputs.length}
          onTurn={(index) => showInput((inputs[index] ?? input).id)}
        />
        <button type="button" className="plain" onClick={putOff}>
          Later <kbd>Esc</kbd>
        </button>
      </header>
      {LastSteps && input.run && !input.heldCall && (
        <LastSteps run={input.run} before={input.askedAt} />
      )}
      <Question key={input.id} input={input} />
    </Dialog>
  );
}

function Question({ input }: { input: InputView }) {
  const { question } = input;
  switch (question.kind) {
    case "form":
      return <FormQuestion input={input} message={question.message} />;
    case "url":
      return <UrlQuestion input={input} {...question} />;
    case "sampling":
      return <SamplingQuestion input={input} {...question} />;
    case "roots":
      return <RootsQuestion input={input} />;
    case "call":
      return <CallQuestion input={input} {...question} />;
  }
}
