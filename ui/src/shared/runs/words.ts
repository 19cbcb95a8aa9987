// How a run is put into words, in the list and on its page.

import type { HoldReason, Progress, Resumed, RunState, RunSummary } from "../../backend";
import type { Tone } from "../components/tone";
import { counted } from "../text/text";

export const STATES: Record<RunState, { word: string; tone: Tone }> = {
  starting: { word: "Starting", tone: "work" },
  working: { word: "Working", tone: "work" },
  needs_input: { word: "Needs you", tone: "ask" },
  completed: { word: "Completed", tone: "ok" },
  failed: { word: "Failed", tone: "bad" },
  cancelled: { word: "Cancelled", tone: "dim" },
  timed_out: { word: "Timed out", tone: "bad" },
  interrupted: { word: "Interrupted", tone: "bad" },
  lost: { word: "Lost", tone: "bad" },
  handed_off: { word: "Handed off", tone: "dim" },
};

export const TOOL_ERROR = "Tool error";

export const HOLDS: Record<HoldReason, string> = {
  unreachable: "Server unreachable",
  sign_in_needed: "Sign-in needed",
  missing_value: "A secret or variable is missing",
  address_changed: "The server's address changed",
  server_error: "The server reports an error",
};

export function describeState(run: RunSummary): { word: string; tone: Tone } {
  if (run.outcome?.toolError) return { word: TOOL_ERROR, tone: "bad" };
  if (run.hold && run.state !== "needs_input") {
    return { word: "On hold", tone: run.needsPerson ? "ask" : "dim" };
  }
  // Its result may only be the tool's reaction to the refusal.
  if (run.state === "completed" && run.refusedQuestion) return { word: "Completed", tone: "ask" };
  return STATES[run.state];
}

export function runName(run: RunSummary): string {
  return run.tool ?? "Attached task";
}

/** The last part of a path, by which people know a project. */
export function folderName(path: string): string {
  return path.split(/[/\\]/).findLast(Boolean) ?? path;
}

/** The run's activity, led by the facts that its row has no other place for. */
export function describeActivity(run: RunSummary): string {
  const { word } = describeState(run);
  const { outcome, activity } = run;
  if (!outcome) {
    const refused = run.refusedQuestion && run.state !== "needs_input" && "A question was refused";
    return [run.hold && HOLDS[run.hold.reason], refused, activity ?? word]
      .filter(Boolean)
      .join(". ");
  }
  // Whoever hands a task off knows that it goes on.
  if (run.mayHaveTakenEffect && run.state !== "handed_off") {
    return `${word}. It may still have taken effect`;
  }
  if (run.neverSent && run.state === "timed_out") return `${word}. It was not sent`;
  if (run.refusedQuestion) {
    return `${word}${run.state === "completed" ? ", but" : " after"} a question was refused`;
  }
  const lead = outcome.unwatched ? `${word} while Taskwatch was closed` : word;
  return activity ? `${lead}: ${activity}` : lead;
}

/** From 0 to 100, or `null` where the server named no total. */
export function percent(progress: Progress | null): number | null {
  if (!progress?.total || progress.total < 0) return null;
  return Math.floor(Math.min(100, Math.max(0, (100 * progress.value) / progress.total)));
}

/** What became of the runs that were live at the last stop, or `null` if none were. */
export function describeResumed({ live, finished, lost, interrupted }: Resumed): string | null {
  const is = (count: number) => `${count} ${count === 1 ? "is" : "are"}`;
  const outcomes = [
    live && `${is(live)} live`,
    finished && `${finished} finished meanwhile`,
    lost && `${is(lost)} lost`,
  ].filter(Boolean);
  const sentences = [
    outcomes.length && `Resumed ${counted(live + finished + lost, "run")}: ${outcomes.join(", ")}.`,
    interrupted &&
      `${counted(interrupted, "call")} ${interrupted === 1 ? "was" : "were"} interrupted.`,
  ];
  return sentences.filter(Boolean).join(" ") || null;
}
