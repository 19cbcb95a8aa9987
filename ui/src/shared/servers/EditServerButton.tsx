// The next step for whatever a server's settings can mend.

import type { ServerId } from "../../backend";
import { useServer } from "../../state/engine";
import { openDialog } from "../../state/navigation";

export function EditServerButton({ id }: { id: ServerId }) {
  const server = useServer(id);
  if (!server) return null;
  return (
    <button type="button" onClick={() => openDialog({ type: "server", server })}>
      Edit server
    </button>
  );
}
