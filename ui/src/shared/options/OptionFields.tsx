// The fields for a run's limits, headers and context.

import type { ServerView } from "../../backend";
import { fieldsOf, TextField } from "../components/fields";
import { type LimitsDraft, type OptionsDraft, startLimits } from "./options";
import { SettingList } from "./SettingList";

type Props = {
  /** Unknown when a reference file is left to name it. */
  server?: ServerView;
  draft: OptionsDraft;
  onChange: (draft: OptionsDraft) => void;
};

export function OptionFields({ server, draft, onChange }: Props) {
  const change = (part: Partial<OptionsDraft>) => onChange({ ...draft, ...part });
  const field = fieldsOf(draft, change);
  const takesHeaders = (server?.settings.transport.type ?? "http") === "http";
  return (
    <>
      <LimitFields
        draft={draft}
        fallback={startLimits(server?.settings.limits)}
        onChange={change}
      />
      {/* Those that a process would refuse stay in sight, so that they can be removed. */}
      {(takesHeaders || draft.headers.length > 0) && (
        <SettingList
          noun="header"
          settings={draft.headers}
          onChange={(headers) => change({ headers })}
        />
      )}
      <TextField
        label="Context"
        hint="JSON of your own, which is saved with the run and follows it to its questions."
        placeholder='{"trace": "a1b2"}'
        mono
        {...field("context")}
      />
    </>
  );
}

type LimitProps = {
  draft: LimitsDraft;
  fallback?: LimitsDraft;
  onChange: (part: Partial<LimitsDraft>) => void;
};

export function LimitFields({ draft, fallback, onChange }: LimitProps) {
  const field = fieldsOf(draft, onChange);
  return (
    <div className="pair">
      <TextField
        label="Timeout"
        hint="The longest silence, such as 30s."
        placeholder={fallback?.timeout || "None"}
        {...field("timeout")}
      />
      <TextField
        label="Deadline"
        hint="For the whole run, such as 1h 30m."
        placeholder={fallback?.deadline || "None"}
        {...field("deadline")}
      />
    </div>
  );
}
