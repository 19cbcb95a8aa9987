// Says across the window that nothing can be saved, or which stored rows cannot be read.

import { useQuery } from "@tanstack/react-query";
import { X } from "lucide-react";
import { useState } from "react";
import { execute } from "../backend";
import { Callout } from "../shared/components/Callout";
import { IconButton } from "../shared/components/IconButton";
import { useEngine } from "../state/engine";

const MOST_NAMED = 3;

export function StorageFault() {
  const problem = useEngine((engine) => engine.overview.storageProblem);
  const setAside = useEngine((engine) => engine.overview.setAside);
  const [dismissed, setDismissed] = useState(0);
  if (problem) {
    return (
      <Callout tone="bad">
        <strong>Taskwatch cannot save.</strong> {problem}
      </Callout>
    );
  }
  return setAside > dismissed && <SetAside onDismiss={() => setDismissed(setAside)} />;
}

function SetAside({ onDismiss }: { onDismiss: () => void }) {
  const { data: sentences = [] } = useQuery({
    queryKey: ["setAside"],
    queryFn: () => execute({ type: "listSetAside" }),
    meta: { revision: (engine) => engine.overview.setAside },
  });
  const others = sentences.length - MOST_NAMED;
  return (
    <Callout tone="warn" actions={<IconButton icon={X} label="Dismiss" onClick={onDismiss} />}>
      <strong>Part of the database is damaged.</strong> Everything else goes on.
      {sentences.slice(0, MOST_NAMED).map((sentence) => (
        <p key={sentence}>{sentence}</p>
      ))}
      {others > 0 && (
        <p>
          <code>taskwatch list</code> names {others} more.
        </p>
      )}
    </Callout>
  );
}
