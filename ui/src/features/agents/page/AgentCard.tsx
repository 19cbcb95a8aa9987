// One agent's settings, for the user or for a project.

import type { AgentActivity, AgentSetup } from "../../../backend";
import { Callout } from "../../../shared/components/Callout";
import { folderName } from "../../../shared/runs/words";
import { clip, formatList } from "../../../shared/text/text";
import { useEngine } from "../../../state/engine";
import { openDialog } from "../../../state/navigation";
import { Activity } from "./Activity";

export function AgentCard({
  setup,
  activities,
}: {
  setup: AgentSetup;
  activities: AgentActivity[];
}) {
  const { files, found, entries, problem, isConnected } = setup;
  const saved = useEngine((engine) => engine.servers);
  const title = files.project ? `${setup.title} in ${folderName(files.project)}` : setup.title;
  const names = (chosen: typeof entries) =>
    clip(formatList(chosen.map((entry) => entry.name)), 400);
  const routed = entries.filter((entry) => entry.server !== null);
  const offered = entries.filter((entry) => entry.isOffered);
  const broken = routed.filter((entry) => saved.every((it) => it.settings.name !== entry.server));
  const canConnect = offered.length + routed.length > 0;

  return (
    <li className="agent-card stack">
      <div className="row">
        <div className="grow">
          <div className="row">
            <h2 className="cut">{title}</h2>
            <span className={routed.length > 0 ? "pill ok" : "pill dim"}>
              {routed.length > 0 ? "Connected" : "Not connected"}
            </span>
          </div>
          <p className="hint">{found.join(", ")}</p>
        </div>
        {isConnected && (
          <button
            type="button"
            aria-label={`Disconnect ${title}`}
            onClick={() => openDialog({ type: "agentChange", setup, undoes: true })}
          >
            Disconnect
          </button>
        )}
        {canConnect && (
          <button
            type="button"
            className={offered.length + broken.length > 0 ? "primary" : undefined}
            aria-label={`${routed.length > 0 ? "Update" : "Connect"} ${title}`}
            onClick={() => openDialog({ type: "agentChange", setup, undoes: false })}
          >
            {routed.length > 0 ? "Update" : "Connect"}
          </button>
        )}
      </div>
      {problem && <Callout tone="bad">{problem}</Callout>}
      {broken.length > 0 && (
        <Callout tone="warn">
          It cannot start {names(broken)}, whose server in Taskwatch was removed or renamed.
        </Callout>
      )}
      <dl className="agent-facts">
        {routed.length > 0 && (
          <div>
            <dt>Through Taskwatch</dt>
            <dd>{names(routed)}</dd>
          </div>
        )}
        {(offered.length > 0 || (routed.length === 0 && !problem)) && (
          <div>
            <dt>{routed.length > 0 ? "Not yet" : "Servers"}</dt>
            <dd>{names(offered) || "None that is switched on"}</dd>
          </div>
        )}
      </dl>
      {(activities.length > 0 || (routed.length > 0 && files.project === null)) && (
        <Activity activities={activities} />
      )}
    </li>
  );
}
