// Agents start the proxy with a server's name, so a new name cuts them off.

import { Callout } from "../../shared/components/Callout";
import { formatList } from "../../shared/text/text";
import { useServerUsers } from "../../state/agents";

export function RenameWarning({ oldName }: { oldName: string }) {
  const users = useServerUsers(oldName);
  if (users.length === 0) return null;
  return (
    <Callout tone="warn">
      It is connected to {formatList(users.map((user) => user.title))} as {oldName}. After saving,
      update that on the Agents page.
    </Callout>
  );
}
