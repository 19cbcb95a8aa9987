// Lists the runs that would not survive a quit, and asks.

import { type QuitEffect, quit } from "../backend";
import { Dialog } from "../shared/components/Dialog";
import { ErrorNote } from "../shared/components/ErrorNote";
import { useAction } from "../shared/hooks/useAction";
import { runName } from "../shared/runs/words";
import { counted } from "../shared/text/text";
import { useEngine } from "../state/engine";
import { stopAsking, useQuit } from "../state/quit";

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
  const live = [...useEngine((engine) => engine.live).values()];
  const atRisk = live.filter((run) => run.harmedByQuit).sort((a, b) => a.createdAt - b.createdAt);
  const safe = live.length - atRisk.length;
  const { busy, error, perform } = useAction();

  return (
    <Dialog label="Quit Taskwatch?" onClose={stopAsking}>
      <header>
        <h2>Quit Taskwatch?</h2>
      </header>
      <div className="dialog-form">
        <div className="dialog-body">
          {atRisk.length === 0 ? (
            <p>No run would be harmed.</p>
          ) : (
            <>
              <p>
                {counted(atRisk.length, "run")} would not survive it. Closing the window instead
                keeps everything going.
              </p>
              <ul className="boxed-list">
                {atRisk.map((run) => (
                  <li key={run.id}>
                    <p className="cut">
                      <strong>{runName(run)}</strong> on {run.server}{" "}
                      <span className="dim">{run.argumentsPreview}</span>
                    </p>
                    <p className="bad">{run.onQuit && EFFECTS[run.onQuit]}</p>
                  </li>
                ))}
              </ul>
            </>
          )}
          {safe > 0 && <p className="dim">{counted(safe, "run")} will resume at the next start.</p>}
        </div>
        <ErrorNote error={error} />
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
