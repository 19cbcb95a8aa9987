// The limit on the history. It deletes, so it waits for its button rather than follow the typing.

import { type FormEvent, useState } from "react";
import type { Retention } from "../../backend";
import { ErrorNote } from "../../shared/components/ErrorNote";
import { fieldsOf, TextField } from "../../shared/components/fields";
import { useAction } from "../../shared/hooks/useAction";
import { setPreference, useLibrary } from "../../state/library";
import { describeRetention, parseLimit } from "./retention";

type Draft = Record<keyof Retention, string>;

export function RetentionForm() {
  const { retention } = useLibrary().preferences;
  const [draft, setDraft] = useState<Draft>(() => ({
    days: String(retention.days ?? ""),
    runs: String(retention.runs ?? ""),
  }));
  const field = fieldsOf(draft, (part) => setDraft({ ...draft, ...part }));
  const { busy, error, perform } = useAction();

  function apply(event: FormEvent) {
    event.preventDefault();
    void perform(() => {
      const days = parseLimit(draft.days, "Days to keep");
      const runs = parseLimit(draft.runs, "Runs to keep");
      return setPreference({ type: "retention", value: { days, runs } });
    });
  }

  return (
    <form className="stack" noValidate onSubmit={apply}>
      <div className="field">
        <span className="label">History</span>
        <p className="hint">
          Runs past a limit are deleted at once, and for good. A live run never is.
        </p>
      </div>
      <div className="pair">
        <TextField label="Days to keep" placeholder="No limit" {...field("days")} />
        <TextField label="Runs to keep" placeholder="No limit" {...field("runs")} />
      </div>
      <ErrorNote error={error} />
      <div className="row">
        <button type="submit" aria-disabled={busy}>
          Apply limit
        </button>
        <p className="hint" role="status">
          {describeRetention(retention)}
        </p>
      </div>
    </form>
  );
}
