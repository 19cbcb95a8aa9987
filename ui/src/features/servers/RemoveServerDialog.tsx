// Asks before a server is removed, and says what that does to its runs.

import { execute, type ServerView } from "../../backend";
import { Callout } from "../../shared/components/Callout";
import { FormDialog } from "../../shared/components/FormDialog";
import { counted, formatList } from "../../shared/text/text";
import { useServerUsers } from "../../state/agents";
import { useEngine } from "../../state/engine";
import { closeDialog, showView } from "../../state/navigation";

export function RemoveServerDialog({ server }: { server: ServerView }) {
  const live = useEngine(
    (engine) => [...engine.live.values()].filter((run) => run.serverId === server.id).length,
  );

  const users = useServerUsers(server.settings.name);

  async function remove() {
    await execute({ type: "removeServer", server: server.id, force: live > 0 });
    closeDialog();
    showView({ type: "all" });
  }

  return (
    <FormDialog
      title={`Remove ${server.settings.name}?`}
      submit="Remove server"
      dismiss="Keep it"
      size="small"
      danger
      onSubmit={remove}
    >
      <p>Its settings and secrets are deleted. Its runs stay in the history.</p>
      {users.length > 0 && (
        <Callout tone="warn">
          It is connected to {formatList(users.map((user) => user.title))}, where it will fail to
          start. Disconnect that on the Agents page first.
        </Callout>
      )}
      {live > 0 && (
        <Callout tone="warn">
          This gives up {counted(live, "live run")}, which the server may still carry out.
        </Callout>
      )}
    </FormDialog>
  );
}
