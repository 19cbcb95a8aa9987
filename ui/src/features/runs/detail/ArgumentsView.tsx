// The Arguments tab: what the tool was called with, and under which options.

import type { RunDetail } from "../../../backend";
import { Empty } from "../../../shared/components/Empty";
import { Facts } from "../../../shared/components/Facts";
import { LongText } from "../../../shared/components/LongText";
import { CallArguments } from "../../../shared/json/CallArguments";
import { JsonView } from "../../../shared/json/JsonView";
import { prettyJson } from "../../../shared/json/values";
import { writeSpan } from "../../../shared/text/time";

export function ArgumentsView({ detail }: { detail: RunDetail }) {
  const { call, options, summary } = detail;
  return (
    <>
      {call ? (
        <JsonView text={call.arguments} label="the arguments" />
      ) : (
        <Empty title="Not known here">Another client started this task.</Empty>
      )}
      {detail.originalArguments !== null && (
        <div className="field">
          <p className="label">What the agent asked for, before your edit</p>
          <CallArguments json={detail.originalArguments} />
        </div>
      )}
      <Facts
        facts={{
          Run: <code>{summary.id}</code>,
          Timeout: writeSpan(options.limits.timeout),
          Deadline: writeSpan(options.limits.deadline),
          Headers: options.headers.map((header) => header.name).join(", "),
          Context: options.context && <LongText text={prettyJson(options.context)} mono />,
        }}
      />
    </>
  );
}
