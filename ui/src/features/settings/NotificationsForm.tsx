// What the person is told of, and the command that takes it further, such as to a phone.

import { type FormEvent, useState } from "react";
import { type Notifications, tryNotificationCommand } from "../../backend";
import { ErrorNote } from "../../shared/components/ErrorNote";
import { fieldsOf, TextField, Tick } from "../../shared/components/fields";
import { Select } from "../../shared/components/Select";
import { useAction } from "../../shared/hooks/useAction";
import { MINUTE, SECOND } from "../../shared/text/time";
import { setPreference, useLibrary } from "../../state/library";
import { acknowledge, notifyFailure } from "../../state/notices";

const NEVER = -1;
const LENGTHS = [
  [0, "Always"],
  [10 * SECOND, "After 10 seconds or more"],
  [MINUTE, "After a minute or more"],
  [10 * MINUTE, "After 10 minutes or more"],
  [NEVER, "Never"],
] as const;

export function NotificationsForm() {
  // The form keeps a copy, so that a second click builds on the first before the feed confirms it.
  const [wanted, setWanted] = useState(useLibrary().preferences.notifications);
  const [line, setLine] = useState(wanted.command ?? "");
  const { busy, error, perform } = useAction();
  const command = line.trim() || null;

  async function change(part: Partial<Notifications>) {
    const value = { ...wanted, ...part };
    setWanted(value);
    await setPreference({ type: "notifications", value }).catch((thrown) => {
      setWanted(wanted);
      throw thrown;
    });
  }
  const field = fieldsOf(wanted, (part) => change(part).catch(notifyFailure));

  function save(event: FormEvent) {
    event.preventDefault();
    const done = command ? "Saved the command" : "No command is run";
    void perform(() => change({ command }).then(() => acknowledge(done)));
  }

  async function test() {
    if (command === null) throw new Error("Write a command first.");
    await tryNotificationCommand(command);
    acknowledge("The command ran, and ended well");
  }

  return (
    <form className="stack" noValidate onSubmit={save}>
      <div className="field">
        <span className="label">Tell me when</span>
        <Tick label="A run needs you" {...field("needs")} />
        <Tick label="A run of yours goes wrong" {...field("problems")} />
        <Tick label="An agent's run goes wrong" {...field("agentsProblems")} />
      </div>
      <div className="pair">
        <span className="row">Any other run ends</span>
        <Select
          aria-label="Any other run ends"
          options={LENGTHS}
          value={wanted.endsAfter ?? NEVER}
          onChange={(length) => field("endsAfter").onChange(length === NEVER ? null : length)}
        />
      </div>
      <Tick
        label="Show them on the desktop while the window is not in front"
        {...field("onDesktop")}
      />
      <TextField
        mono
        label="Command to run for each"
        hint="It gets the event as JSON on its stdin, also while you are at the window."
        placeholder="~/bin/tell-my-phone"
        value={line}
        onChange={setLine}
      />
      <ErrorNote error={error} />
      <div className="row">
        <button type="submit" aria-disabled={busy}>
          Save command
        </button>
        <button type="button" aria-disabled={busy} onClick={() => perform(test)}>
          Send a test
        </button>
        {command !== wanted.command && <span className="hint ask">Not saved yet</span>}
      </div>
    </form>
  );
}
