// The questions and the holds that wait for the person, longest first.

import { CirclePause } from "lucide-react";
import { useMemo } from "react";
import type { InputView, RunSummary } from "../../backend";
import { useNow } from "../../shared/hooks/useNow";
import { folderName, HOLDS, runName } from "../../shared/runs/words";
import { formatCount } from "../../shared/text/text";
import { formatAge } from "../../shared/text/time";
import { useEngine } from "../../state/engine";
import { selectRun, showView } from "../../state/navigation";
import { showInput } from "../../state/questions";
import { Line, MOST_LINES, Part } from "./Part";

type Need = {
  key: string;
  run?: RunSummary;
  name: string;
  text: string;
  since: number;
  open: () => void;
};

export function NeedsYou() {
  const inputs = useEngine((engine) => engine.inputs);
  const listed = useEngine((engine) => engine.listed);
  const needs = useMemo(() => {
    const questions = inputs.map((input) => ofQuestion(input, listed.get(input.run ?? "")));
    const holds = [...listed.values()].flatMap(ofHold);
    return [...questions, ...holds].sort((a, b) => a.since - b.since);
  }, [inputs, listed]);
  const now = useNow(needs.length > 0);
  const more = {
    text: `Show all ${formatCount(needs.length)}`,
    show: () => showView({ type: "needsYou" }),
  };

  return (
    <Part title="Needs you" more={needs.length > MOST_LINES && more}>
      {needs.length === 0 && <p className="dim">Nothing is waiting for you.</p>}
      <ul>
        {needs.slice(0, MOST_LINES).map(({ key, run, name, text, since, open }) => (
          <Line
            key={key}
            icon={<CirclePause className="ask" />}
            name={name}
            text={text}
            run={run}
            onClick={open}
          >
            <span className="figure dim">{formatAge(now - since)}</span>
          </Line>
        ))}
      </ul>
    </Part>
  );
}

function ofQuestion(input: InputView, run: RunSummary | undefined): Need {
  const agent = input.question.kind === "call" ? input.origin : null;
  return {
    key: input.id,
    run,
    name: run ? runName(run) : input.server,
    text: agent
      ? `${agent.client} in ${folderName(agent.folder)} wants to call it`
      : input.headline,
    since: input.askedAt,
    open: () => showInput(input.id),
  };
}

function ofHold(run: RunSummary): Need[] {
  if (!run.needsPerson || !run.hold || run.state === "needs_input") return [];
  const { reason, since } = run.hold;
  return [
    {
      key: run.id,
      run,
      name: runName(run),
      text: HOLDS[reason],
      since,
      open: () => selectRun(run.id),
    },
  ];
}
