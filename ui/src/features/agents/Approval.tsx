// What happens when an agent calls one of a server's tools. Each change is saved at once.

import { execute, type Permission, type ServerView } from "../../backend";
import { Callout } from "../../shared/components/Callout";
import { ErrorNote } from "../../shared/components/ErrorNote";
import { FieldGroup, Tick } from "../../shared/components/fields";
import { Segmented } from "../../shared/components/Segmented";
import { useAction } from "../../shared/hooks/useAction";
import { PolicyList } from "../../shared/policies/PolicyList";
import { PERMISSIONS } from "../../shared/policies/permissions";
import { formatList } from "../../shared/text/text";
import { readAgentSetupsAgain, useServerUsers } from "../../state/agents";
import { acknowledge } from "../../state/notices";
import { useAgentSettings } from "./useAgentSettings";

const MEANINGS: Record<Permission, string> = {
  allow: "Calls go straight to the server.",
  ask: "Each call waits for your approval.",
  deny: "Calls are refused.",
};

export function Approval({ server }: { server: ServerView }) {
  const { calls, cancelTasks } = server.settings.agents;
  const { error, change } = useAgentSettings(server.id);
  return (
    <section className="stack agents">
      <div>
        <h2>When an agent calls a tool</h2>
        <p className="dim">
          This guards against mistakes. It is no barrier to an agent that has your shell.
        </p>
      </div>
      <ErrorNote error={error} />
      <div className="row">
        <Segmented
          label="Calls from agents"
          options={PERMISSIONS}
          value={calls}
          onChange={(calls) => change({ calls })}
        />
        <span className="hint" role="status">
          {MEANINGS[calls]}
        </span>
      </div>
      {calls === "allow" && <Unguarded server={server.settings.name} />}
      <FieldGroup label="Unless a policy says otherwise">
        <PolicyList server={server.id} />
      </FieldGroup>
      <div className="field">
        <Tick
          label="An agent's cancel also stops a task"
          value={cancelTasks}
          onChange={(cancelTasks) => change({ cancelTasks })}
        />
        <p className="hint">
          Agents also cancel when their own timer runs out. With this off, the task goes on, and the
          same call from that agent joins it.
        </p>
      </div>
    </section>
  );
}

/** Warns when Taskwatch has stopped asking and an agent's own prompt is still switched off. */
function Unguarded({ server }: { server: string }) {
  const users = useServerUsers(server).filter((it) =>
    it.entries.some((entry) => entry.promptIsOff),
  );
  const { error, perform } = useAction();
  if (users.length === 0) return null;
  const agents = formatList(users.map((user) => user.title));

  async function restore() {
    await execute({ type: "restorePrompts", server });
    await readAgentSetupsAgain();
    acknowledge(`Restart ${agents} for that to take effect`);
  }

  return (
    <>
      <Callout
        tone="warn"
        actions={
          <button type="button" onClick={() => perform(restore)}>
            Restore the prompt
          </button>
        }
      >
        Nothing asks before calls from {agents} now. The agent's own prompt was switched off while
        Taskwatch asked.
      </Callout>
      <ErrorNote error={error} />
    </>
  );
}
