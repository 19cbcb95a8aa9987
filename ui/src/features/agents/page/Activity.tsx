// An agent's live sessions by folder, and its last call.

import type { AgentActivity, RunSummary } from "../../../backend";
import { describeState, runName } from "../../../shared/runs/words";
import { clip, formatList } from "../../../shared/text/text";
import { formatMoment } from "../../../shared/text/time";
import { rememberRuns } from "../../../state/engine";
import { selectRun, showRuns } from "../../../state/navigation";

/** One agent can go by several names, such as those of its editions. */
export function Activity({ activities }: { activities: AgentActivity[] }) {
  const folders = activities.flatMap(({ client, folders }) =>
    folders.map((it) => ({ client, ...it })),
  );
  const calls = activities.flatMap((activity) => activity.lastCall ?? []);
  const [last] = calls.toSorted((a, b) => b.createdAt - a.createdAt);
  return (
    <dl className="agent-facts">
      <div>
        <dt>Live sessions</dt>
        <dd>
          {folders.length === 0 && <span className="dim">None</span>}
          {folders.map(({ client, folder, servers }) => (
            <p key={client + folder}>
              <button
                type="button"
                className="link cut"
                onClick={() => showRuns({ client, folder })}
              >
                {folder}
              </button>{" "}
              <span className="dim">{formatList(servers)}</span>
            </p>
          ))}
        </dd>
      </div>
      <div>
        <dt>Last call</dt>
        <dd>{last ? <LastCall run={last} /> : <span className="dim">None yet</span>}</dd>
      </div>
    </dl>
  );
}

function LastCall({ run }: { run: RunSummary }) {
  function open() {
    rememberRuns([run]);
    selectRun(run.id);
  }
  return (
    <>
      <button type="button" className="link cut" onClick={open}>
        {clip(runName(run), 80)} on {run.server}
      </button>{" "}
      <span className="dim">
        {describeState(run).word} · {formatMoment(run.createdAt)}
      </span>
    </>
  );
}
