// The field at the top of "Add a server" that fills in the rest from one line.

import { type KeyboardEvent, useId, useRef, useState } from "react";
import { execute, toFailure } from "../../backend";
import { verbatim } from "../../shared/components/fields";
import { type SettingsDraft, startSettings } from "./settings";

type Fill = (draft: SettingsDraft) => SettingsDraft;

export function usePastedLine(update: (fill: Fill) => void) {
  const [line, setLine] = useState("");
  const [problem, setProblem] = useState<string>();
  const [applied, setApplied] = useState("");
  const latest = useRef({ line: "", name: "" });

  async function read(text: string): Promise<Fill> {
    const settings = await execute({ type: "parseServerLine", line: text });
    if (latest.current.line !== text) return (draft) => draft;
    const { name, kind, url, commandLine, env } = startSettings(settings);
    const suggested = latest.current.name;
    latest.current.name = name;
    return (draft) => ({
      ...draft,
      ...(kind === "http" ? { kind, url } : { kind, commandLine, env }),
      // A name that the person typed stays.
      name: draft.name === "" || draft.name === suggested ? name : draft.name,
    });
  }

  async function change(text: string) {
    latest.current.line = text;
    setLine(text);
    try {
      if (text.trim()) update(await read(text));
      if (latest.current.line !== text) return;
      setApplied(text);
      setProblem(undefined);
    } catch (thrown) {
      if (latest.current.line === text) setProblem(toFailure(thrown).message);
    }
  }

  /** The draft to save. Enter may come before the engine has read the line. */
  async function settle(draft: SettingsDraft) {
    return line === applied || !line.trim() ? draft : (await read(line))(draft);
  }

  return { line, problem, change, settle };
}

export function PastedLine({ line, problem, change }: ReturnType<typeof usePastedLine>) {
  const id = useId();

  function onKeyDown(event: KeyboardEvent<HTMLTextAreaElement>) {
    if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
    event.preventDefault();
    event.currentTarget.form?.requestSubmit();
  }

  return (
    <div className="field pasted-line">
      <label htmlFor={id}>Paste a line</label>
      {/* A text area keeps the line breaks of a command that is continued with backslashes. */}
      <textarea
        {...verbatim}
        id={id}
        className="mono"
        rows={2}
        data-autofocus
        aria-describedby={`${id}hint`}
        aria-invalid={problem !== undefined}
        placeholder="https://example.com/mcp   or   TOKEN=… npx -y some-server"
        value={line}
        onChange={(event) => change(event.target.value)}
        onKeyDown={onKeyDown}
      />
      <p id={`${id}hint`} className={problem ? "hint bad" : "hint"}>
        {problem ?? "A URL or a command fills in the form. Saving tests the connection."}
      </p>
    </div>
  );
}
