// Says that a server runs older code than its file holds.

import { useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { execute, type ServerView } from "../../backend";
import { notifyFailure } from "../../state/notices";
import { editServer } from "../../state/servers";
import { Callout } from "../components/Callout";
import { restartOrStop } from "./restart";

export function EditedFileNote({ server }: { server: ServerView }) {
  const { transport, watch = [] } = server.settings;
  const mayBeOld = transport.type === "stdio" && watch.length === 0 && server.connectedAt !== null;
  return mayBeOld && <Note server={server} />;
}

function Note({ server }: { server: ServerView }) {
  const { data: file, refetch } = useQuery({
    queryKey: ["editedFile", server.id, server.connectedAt],
    queryFn: () => execute({ type: "findEditedFile", server: server.id }),
  });
  // The person comes back from their editor.
  useEffect(() => {
    const look = () => void refetch();
    window.addEventListener("focus", look);
    return () => window.removeEventListener("focus", look);
  }, [refetch]);
  if (!file) return null;

  const actions = (
    <>
      <button
        type="button"
        onClick={() => editServer(server, { watch: [file] }).catch(notifyFailure)}
      >
        Restart on every change
      </button>
      <button
        type="button"
        onClick={() => restartOrStop(server, "restartServer").catch(notifyFailure)}
      >
        Restart now
      </button>
    </>
  );
  return (
    <Callout tone="warn" actions={actions}>
      <strong>The server still runs its old code</strong>
      <p className="dim">
        <code>{file}</code> was edited after it started.
      </p>
    </Callout>
  );
}
