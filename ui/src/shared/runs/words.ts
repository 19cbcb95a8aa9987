// How a run is put into words, in the list and on its page.

import type { HoldReason, Progress, Question, Resumed, RunState, RunSummary } from "../../backend";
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
  lost: { word: "Lost", tone: "dim" },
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

export function headline(question: Question): string {
  if (question.kind === "call") return "Waits for your approval to call";
  if (question.kind === "sampling") return "Asks for a model's reply";
  return question.kind === "roots" ? "Asks which folders it may read" : question.message;
}

/** What is happening now, or how it ended, in one line. */
export function activity(run: RunSummary, question?: Question): string {
  const { word } = describeState(run);
  const { outcome } = run;
  if (!outcome) {
    if (question) return headline(question);
    if (run.cancelRequested) return "Cancel requested";
    if (run.hold) return HOLDS[run.hold.reason];
    const doing = run.progress?.message ?? run.statusMessage ?? word;
    return run.refusedQuestion ? `A question was refused. ${doing}` : doing;
  }
  if (run.mayHaveTakenEffect && run.state !== "handed_off") {
    return `${word}. It may still have taken effect`;
  }
  if (run.state === "timed_out") return `${word}. It was not sent`;
  if (run.refusedQuestion) {
    return `${word}${run.state === "completed" ? ", but" : " after"} a question was refused`;
  }
  const lead = outcome.unwatched ? `${word} while Taskwatch was closed` : word;
  const rest = outcome.preview ?? outcome.error?.message;
  return rest ? `${lead}: ${rest}` : lead;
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
    outcomes.length &&
      `Resumed ${counted(live + finished + lost, "task")}: ${outcomes.join(", ")}.`,
    interrupted &&
      `${counted(interrupted, "call")} ${interrupted === 1 ? "was" : "were"} interrupted.`,
  ];
  return sentences.filter(Boolean).join(" ") || null;
}
