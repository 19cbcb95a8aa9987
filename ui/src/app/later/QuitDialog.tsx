// Says what a quit does to each run at work, and offers first to keep that work running.

import { useQuery } from "@tanstack/react-query";
import {
  execute,
  type HarmedRun,
  type Quit,
  type QuitEffect,
  type QuitPreview,
  quit,
} from "../../backend";
import { Dialog } from "../../shared/components/Dialog";
import { ErrorNote } from "../../shared/components/ErrorNote";
import { useAction } from "../../shared/hooks/useAction";
import { runName } from "../../shared/runs/words";
import { counted } from "../../shared/text/text";
import { HOUR } from "../../shared/text/time";
import { stopAsking, useQuit } from "../../state/quit";

const REFRESH_SPACING = 500;

const EFFECTS: Record<QuitEffect, string> = {
  resumes: "Resumes at the next start, in a new process",
  probably_lost: "Probably lost, since its server stops too",
  interrupted: "Interrupted, and may still take effect",
  not_sent: "Never sent",
};

export function QuitDialog() {
  return useQuit((state) => state.asking) ? <Question /> : null;
}

function Question() {
  const preview = useQuery({
    queryKey: ["quitPreview"],
    queryFn: () => execute({ type: "previewQuit" }),
    meta: { revision: ({ live }) => live, spacing: REFRESH_SPACING },
  });
  const { busy, error, perform } = useAction();
  if (preview.isPending) return null;
  // When the engine cannot tell, there may well be work to keep.
  const canKeep = preview.data?.harmed.some(({ run }) => run.canBeKept) ?? true;
  const quitting = (how: Quit) => ({
    "aria-disabled": busy,
    onClick: () => perform(() => quit(how)),
  });

  return (
    <Dialog label="Quit Taskwatch?" onClose={stopAsking}>
      <header>
        <h2>Quit Taskwatch?</h2>
      </header>
      <div className="dialog-form">
        <div className="dialog-body">{preview.data && <Effects {...preview.data} />}</div>
        <ErrorNote error={error ?? preview.error} />
        <footer>
          <button type="button" onClick={stopAsking}>
            Stay open
          </button>
          <span className="grow" />
          <button type="button" className="danger" {...quitting("endWork")}>
            {canKeep ? "Quit and end work" : "Quit Taskwatch"}
          </button>
          {canKeep && (
            <button type="button" className="primary" data-autofocus {...quitting("keepWork")}>
              Quit and keep work
            </button>
          )}
        </footer>
      </div>
    </Dialog>
  );
}

function Effects({ harmed, resuming, keptFor }: QuitPreview) {
  const kept = harmed.filter(({ run }) => run.canBeKept);
  const lost = harmed.filter(({ run }) => !run.canBeKept);
  return (
    <>
      {harmed.length === 0 && <p>No run would be harmed.</p>}
      {kept.length > 0 && (
        <>
          <p>
            {counted(kept.length, "run")} can keep running for up to{" "}
            {counted(Math.floor(keptFor / HOUR), "hour")}. Results and questions wait until you open
            Taskwatch again.
          </p>
          <Runs runs={kept} />
        </>
      )}
      {lost.length > 0 && (
        <>
          <p>
            {counted(lost.length, "run")} would not survive a quit. Closing the window instead keeps
            everything going.
          </p>
          <Runs runs={lost} />
        </>
      )}
      {resuming > 0 && (
        <p className="dim">{counted(resuming, "run")} will resume at the next start.</p>
      )}
    </>
  );
}

function Runs({ runs }: { runs: HarmedRun[] }) {
  return (
    <ul className="boxed-list">
      {runs.map(({ run, effect }) => (
        <li key={run.id}>
          <p className="cut">
            <strong>{runName(run)}</strong> on {run.server}{" "}
            <span className="dim">{run.argumentsPreview}</span>
          </p>
          {run.canBeKept ? (
            <p className="dim">If you end it: {EFFECTS[effect].toLowerCase()}</p>
          ) : (
            <p className="bad">{EFFECTS[effect]}</p>
          )}
        </li>
      ))}
    </ul>
  );
}
