// Shows exactly what connecting or disconnecting an agent would do, and then does it.

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { type AgentChange, type AgentSetup, execute } from "../../../backend";
import { Dialog } from "../../../shared/components/Dialog";
import { ErrorNote } from "../../../shared/components/ErrorNote";
import { DialogForm } from "../../../shared/components/FormDialog";
import { Tick } from "../../../shared/components/fields";
import { readAgentSetupsAgain } from "../../../state/agents";
import { closeDialog } from "../../../state/navigation";
import { acknowledge } from "../../../state/notices";
import { PlanView } from "./PlanView";

export function AgentChangeDialog({ setup, undoes }: { setup: AgentSetup; undoes: boolean }) {
  const { files, title, entries } = setup;
  const [asks, setAsks] = useState(entries.some((entry) => entry.promptIsOff));
  const change: AgentChange = undoes
    ? { type: "disconnect" }
    : { type: "connect", calls: asks ? "ask" : null };
  const preview = useQuery({
    queryKey: ["agentPlan", files, change],
    queryFn: () => execute({ type: "previewAgentChange", files, change }),
    placeholderData: keepPreviousData,
  });
  const verb = undoes ? "Disconnect" : "Connect";

  async function apply() {
    if (!preview.data || preview.isPlaceholderData) return;
    try {
      await execute({ type: "applyAgentChange", files, change, key: preview.data.key });
    } catch (thrown) {
      await preview.refetch();
      throw thrown;
    } finally {
      void readAgentSetupsAgain();
    }
    closeDialog();
    if (preview.data.files.length > 0)
      acknowledge(`Restart ${title} for the change to take effect`);
  }

  return (
    <Dialog label={`${verb} ${title}`} size="large" onClose={closeDialog}>
      <header>
        <h2>
          {verb} {title}
        </h2>
      </header>
      <DialogForm submit={verb} onSubmit={apply}>
        {!undoes && (
          <div className="field">
            <Tick label="Ask me in Taskwatch before its calls" value={asks} onChange={setAsks} />
            <p className="hint">
              Policies can then let the harmless ones through. Without this, each server keeps its
              setting, and a new one leaves the asking to the agent.
            </p>
          </div>
        )}
        <ErrorNote error={preview.error} />
        {preview.isPending && <p className="dim">Reading its settings…</p>}
        {preview.data && <PlanView plan={preview.data} />}
      </DialogForm>
    </Dialog>
  );
}
