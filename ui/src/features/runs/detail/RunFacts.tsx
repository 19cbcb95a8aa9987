// The few facts about a run that decide what the person does next.

import type { QuitEffect, RunDetail } from "../../../backend";
import { Facts } from "../../../shared/components/Facts";
import { Tip } from "../../../shared/components/Tip";
import { useNow } from "../../../shared/hooks/useNow";
import { clip } from "../../../shared/text/text";
import { formatMoment, formatSpan } from "../../../shared/text/time";
import { useServer } from "../../../state/engine";
import { type Filters, showRuns, showView } from "../../../state/navigation";
import { REFRESH_WHILE_LIVE } from "./useRun";

/** A shorter silence may only mean that the run has not been read again. */
const JUST_NOW = 2 * REFRESH_WHILE_LIVE;

const ON_QUIT: Record<QuitEffect, string> = {
  resumes: "Resumes",
  probably_lost: "Probably lost",
  interrupted: "Interrupted",
  not_sent: "Never sent",
};

export function RunFacts({ detail }: { detail: RunDetail }) {
  const { summary: run, task, lastHeardAt, deadlineAt } = detail;
  const server = useServer(run.serverId);
  const { origin } = run;
  const live = !run.outcome;
  const now = useNow(live);
  const ago = (at: number) => (now - at < JUST_NOW ? "Just now" : `${formatSpan(now - at)} ago`);
  const keptFor = (at: number) =>
    at > now ? `${formatSpan(at - now)} more` : "No longer promised";

  return (
    <Facts
      facts={{
        Server: server ? (
          <button
            type="button"
            className="link cut"
            onClick={() => showView({ type: "server", server: server.id })}
          >
            {server.settings.name}
          </button>
        ) : (
          `${run.server} (removed)`
        ),
        Agent: origin && <Filter text={origin.client} by={{ client: origin.client }} />,
        Folder: origin && (
          <Filter
            text={origin.folder}
            short={shortPath(origin.folder)}
            by={{ folder: origin.folder }}
          />
        ),
        Trace: origin?.traceId && (
          <Filter
            text={origin.traceId}
            short={clip(origin.traceId, 8)}
            by={{ traceId: origin.traceId }}
          />
        ),
        Task: task && (
          <Tip text={task.id}>
            <code className="task-id cut">{task.id}</code>
          </Tip>
        ),
        Started: !live && formatMoment(run.createdAt),
        "Last heard": live && lastHeardAt && ago(lastHeardAt),
        "Server keeps it": live && task?.expiresAt && keptFor(task.expiresAt),
        Deadline: live && deadlineAt && `In ${formatSpan(deadlineAt - now)}`,
        "If you quit": run.onQuit && ifYouQuit(run.onQuit, run.canBeKept),
      }}
    />
  );
}

function ifYouQuit(effect: QuitEffect, canBeKept: boolean): string {
  return canBeKept && effect !== "resumes" ? "Can keep running" : ON_QUIT[effect];
}

type FilterProps = { text: string; short?: string; by: Filters };

function Filter({ text, short = text, by }: FilterProps) {
  return (
    <Tip text={`Show all runs of ${clip(text, 300)}`}>
      <button type="button" className="link cut origin" onClick={() => showRuns(by)}>
        {clip(short, 100)}
      </button>
    </Tip>
  );
}

/** A project is known by the end of its path. */
function shortPath(path: string): string {
  return path.length > 28 ? `…${path.slice(-27).replace(/^[^/\\]+(?=[/\\].)/, "")}` : path;
}
