// The first launch's offer to import, with what was found.

import { Import } from "lucide-react";
import { counted, formatList } from "../../../shared/text/text";
import { openDialog } from "../../../state/navigation";
import { addable, canAdd } from "./choices";
import { THIS_MACHINE, usePreview } from "./usePreview";

export function ImportOffer() {
  const lists = usePreview(THIS_MACHINE).data?.filter((list) => list.entries.some(canAdd)) ?? [];
  const clients = formatList(lists.flatMap((it) => it.client ?? []));
  return (
    <button type="button" className="way" onClick={() => openDialog({ type: "import" })}>
      <Import />
      <strong>Import your servers</strong>
      <span className="dim">
        {lists.length > 0
          ? `${counted(addable(lists).length, "server")} found in ${clients}.`
          : "From another MCP client, its file or a snippet."}
      </span>
    </button>
  );
}
