// Lists the runs that would not survive a quit, and asks.

import { useQuery } from "@tanstack/react-query";
import { execute, type QuitEffect, type QuitPreview, quit } from "../backend";
import { Dialog } from "../shared/components/Dialog";
import { ErrorNote } from "../shared/components/ErrorNote";
import { useAction } from "../shared/hooks/useAction";
import { runName } from "../shared/runs/words";
import { counted } from "../shared/text/text";
import { stopAsking, useQuit } from "../state/quit";

const REFRESH_SPACING = 500;

const EFFECTS: Record<QuitEffect, string> = {
  resumes: "Resumes at the next start",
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

  return (
    <Dialog label="Quit Taskwatch?" onClose={stopAsking}>
      <header>
        <h2>Quit Taskwatch?</h2>
      </header>
      <div className="dialog-form">
        <div className="dialog-body">{preview.data && <Effects {...preview.data} />}</div>
        <ErrorNote error={error ?? preview.error} />
        <footer>
          <span className="grow" />
          <button type="button" onClick={stopAsking}>
            Keep running
          </button>
          <button
            type="button"
            className="danger"
            aria-disabled={busy}
            onClick={() => perform(quit)}
          >
            Quit Taskwatch
          </button>
        </footer>
      </div>
    </Dialog>
  );
}

function Effects({ harmed, resuming }: QuitPreview) {
  return (
    <>
      {harmed.length === 0 ? (
        <p>No run would be harmed.</p>
      ) : (
        <>
          <p>
            {counted(harmed.length, "run")} would not survive it. Closing the window instead keeps
            everything going.
          </p>
          <ul className="boxed-list">
            {harmed.map(({ run, effect }) => (
              <li key={run.id}>
                <p className="cut">
                  <strong>{runName(run)}</strong> on {run.server}{" "}
                  <span className="dim">{run.argumentsPreview}</span>
                </p>
                <p className="bad">{EFFECTS[effect]}</p>
              </li>
            ))}
          </ul>
        </>
      )}
      {resuming > 0 && (
        <p className="dim">{counted(resuming, "run")} will resume at the next start.</p>
      )}
    </>
  );
}
