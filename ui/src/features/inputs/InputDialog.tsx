// The approval dialog: opens for a question when that disturbs nothing, and says who is asking.

import { CirclePause } from "lucide-react";
import { useEffect } from "react";
import type { InputView } from "../../backend";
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

export function InputDialog() {
  const inputs = useEngine((engine) => engine.inputs);
  const queue = useQueue();
  const inOtherDialog = useNavigation((state) => state.dialog !== null);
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
    const { run, view } = useNavigation.getState();
    if (input?.run && run === null && view.type !== "server") selectRun(input.run);
  }, [input]);

  return input ? <OpenDialog input={input} inputs={inputs} /> : null;
}

function OpenDialog({ input, inputs }: { input: InputView; inputs: InputView[] }) {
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
