// One tool's description, arguments and options, and the button that starts it.

import { useState } from "react";
import { execute, type ServerView, type ToolView } from "../../../backend";
import { Callout } from "../../../shared/components/Callout";
import { Disclosure } from "../../../shared/components/Disclosure";
import { DialogForm } from "../../../shared/components/FormDialog";
import { SelectField, TextField } from "../../../shared/components/fields";
import { LongText } from "../../../shared/components/LongText";
import { OptionFields } from "../../../shared/options/OptionFields";
import { readSpan, startOptions, toOptions } from "../../../shared/options/options";
import { ToolHints } from "../../../shared/servers/ToolHints";
import { clip } from "../../../shared/text/text";
import { writeSpan } from "../../../shared/text/time";
import { type RunToRepeat, showStartedRun } from "../../../state/navigation";
import { type CallToSave, SaveCallDialog } from "../saved/SaveCallDialog";
import { ArgumentsEditor, useArguments } from "./ArgumentsEditor";

const PREFERENCES = [
  ["prefer", "Wherever possible"],
  ["allow", "Only if the tool needs it"],
  ["require", "Always"],
  ["forbid", "Never"],
] as const;

type Props = {
  server: ServerView;
  tool: ToolView;
  runId: string;
  again?: RunToRepeat;
  /**
   * The form starts with these, which are the arguments of the person's latest run of this tool.
   */
  lastArguments?: string;
};

export function CallForm({ server, tool, runId, again, lastArguments }: Props) {
  const args = useArguments(tool, again?.call?.arguments ?? lastArguments);
  const [isRemembered, setRemembered] = useState(!again && (lastArguments ?? "{}") !== "{}");
  const [options, setOptions] = useState(() => startOptions(again?.options));
  const [task, setTask] = useState(again?.call?.task ?? "prefer");
  const [ttl, setTtl] = useState(() => writeSpan(again?.call?.taskTtl ?? null));
  const hasOptions = Object.values(options).some((value) => value.length > 0);
  const [toSave, setToSave] = useState<CallToSave>();

  /** `undefined` while the arguments have problems, which the form then shows. */
  async function checked(): Promise<CallToSave | undefined> {
    if (!(await args.passes())) return undefined;
    return {
      server: server.id,
      tool: tool.name,
      arguments: args.text,
      options: await toOptions(options),
      task,
      taskTtl: await readSpan(ttl, "Keep the task for"),
      again: again?.summary.id ?? null,
    };
  }

  async function start() {
    const call = await checked();
    if (call) showStartedRun(await execute({ type: "startRun", run: { ...call, id: runId } }));
  }

  function forget() {
    args.reset();
    setRemembered(false);
  }

  const save = { label: "Save call…", perform: () => checked().then(setToSave) };
  return (
    <>
      <DialogForm submit="Start run" aside={save} onSubmit={start}>
        {again?.risk && <Callout tone="warn">{again.risk}</Callout>}
        <div className="field">
          <div className="row">
            <h3 className="clamp">{clip(tool.title ?? tool.name, 200)}</h3>
            <ToolHints tool={tool} />
          </div>
          {tool.description && (
            <div className="dim">
              <Description text={tool.description} />
            </div>
          )}
        </div>
        <ArgumentsEditor args={args} onForget={isRemembered ? forget : undefined} />
        <Disclosure title="Advanced" startOpen={hasOptions || task !== "prefer" || ttl !== ""}>
          <OptionFields server={server} draft={options} onChange={setOptions} />
          <div className="pair">
            <SelectField
              label="Run as a task"
              hint="A task can be picked up after a quit."
              options={PREFERENCES}
              value={task}
              onChange={setTask}
            />
            <TextField
              label="Keep the task for"
              hint="Asked of legacy servers only."
              placeholder="The server decides"
              value={ttl}
              onChange={setTtl}
            />
          </div>
        </Disclosure>
      </DialogForm>
      {toSave && <SaveCallDialog call={toSave} onClose={() => setToSave(undefined)} />}
    </>
  );
}

/** A long one is folded, so that the arguments stay in sight. */
function Description({ text }: { text: string }) {
  const [whole, setWhole] = useState(text.length < 300 && text.split("\n").length < 5);
  if (whole) return <LongText text={text} />;
  return (
    <>
      <p className="clamp">{clip(text, 400)}</p>
      <button type="button" className="link" onClick={() => setWhole(true)}>
        Read all
      </button>
    </>
  );
}
