// A run's timeline, derived from its events.

import type {
  EngineEvent,
  EventKind,
  InputId,
  Permission,
  Question,
  RunState,
  RunSummary,
} from "../../../backend";
import type { Tone } from "../../../shared/components/tone";
import { tryParseJson } from "../../../shared/json/values";
import { describeState, HOLDS, percent, STATES } from "../../../shared/runs/words";
import { formatFinalSpan } from "../../../shared/text/time";
import { answerLine, askedLine, listFields, rootsGivenLine } from "./inputLines";

export type Mark = RunState | "step" | "resumed" | "problem";

export type Line = { mark: Mark; tone: Tone; text: string; note?: string; code?: string };
export type Entry = Line & { key: string; at: number; updates: number; waited?: number };

const DECISIONS: Record<Permission, Pick<Line, "mark" | "tone">> = {
  allow: { mark: "completed", tone: "ok" },
  ask: { mark: "step", tone: "dim" },
  deny: { mark: "cancelled", tone: "bad" },
};

export function deriveTimeline(events: EngineEvent[], run: RunSummary, args?: string): Entry[] {
  const entries: Entry[] = [];
  const questions = new Map<InputId, { question: Question; at: number }>();

  for (const event of events) {
    const { seq, at, kind } = event;
    const last = entries.at(-1);
    const add = (line: Line) => entries.push({ ...line, key: `${seq}`, at, updates: 1 });

    switch (kind.type) {
      case "sent": {
        const first = kind.round === 0;
        const code = first && args ? listFields(tryParseJson(args)) : undefined;
        add({ ...step(first ? "Called" : "Called again with the answers"), code });
        break;
      }
      case "status":
      case "progress": {
        const text = kind.type === "status" ? kind.message : progressText(kind);
        const updates = kind.type === "progress" ? kind.merged + 1 : 1;
        if (last?.tone === "work" && last.mark === "step" && sameStep(last.text, text)) {
          Object.assign(last, { text, at, updates: last.updates + updates });
        } else {
          entries.push({ mark: "step", tone: "work", text, key: `${seq}`, at, updates });
        }
        break;
      }
      case "asked":
        questions.set(kind.input, { question: kind.question, at });
        add(askedLine(kind.question));
        break;
      case "answered": {
        const asked = questions.get(kind.input);
        const waited = asked && kind.by === "person" ? at - asked.at : undefined;
        entries.push({
          ...answerLine(kind, asked?.question),
          key: `${seq}`,
          at,
          updates: 1,
          waited,
        });
        break;
      }
      case "resumed": {
        const since = kind.unwatchedSince;
        const text = `Taskwatch was closed for ${formatFinalSpan(at - since)}`;
        const gap: Entry = {
          mark: "lost",
          tone: "dim",
          text,
          key: `${seq} gap`,
          at: since,
          updates: 1,
        };
        // What a stdio server said meanwhile is among the events already.
        entries.splice(entries.findLastIndex((entry) => entry.at <= since) + 1, 0, gap);
        add({ mark: "resumed", tone: "work", text: "Resumed" });
        break;
      }
      case "settled": {
        // An earlier ending, before the run was followed again, is not the run's state now.
        const { word, tone } = kind.state === run.state ? describeState(run) : STATES[kind.state];
        const isToolError = kind.state === "completed" && tone === "bad";
        const note = (isToolError && run.activity) || undefined;
        add({ mark: isToolError ? "failed" : kind.state, tone, text: word, note });
        break;
      }
      default: {
        const line = plainLine(kind);
        if (line) add(line);
      }
    }
  }
  return entries;
}

function plainLine(kind: EventKind): Line | undefined {
  switch (kind.type) {
    case "decided":
      return { ...DECISIONS[kind.permission], text: kind.message };
    case "refused":
      return problem("The server refused the call without running it", kind.message);
    case "taskCreated":
      return step("The server made it a task");
    case "attached":
      return { mark: "resumed", tone: "work", text: "Following the task", code: kind.taskId };
    case "withdrawn":
      return { mark: "cancelled", tone: "dim", text: "Question withdrawn", note: kind.reason };
    case "rootsGiven":
      return rootsGivenLine(kind.response);
    case "held":
      return problem(HOLDS[kind.reason], kind.message);
    case "released":
      return { mark: "resumed", tone: "work", text: "No longer on hold" };
    case "cancelRequested":
      return { mark: "cancelled", tone: "dim", text: "Cancel requested" };
    case "agentStoppedWaiting":
      return problem("The agent stopped waiting");
    case "agentJoined":
      return {
        mark: "resumed",
        tone: "work",
        text: "The agent called again, and waits for this run",
      };
    case "problem":
      return problem(kind.message);
    default:
      return undefined;
  }
}

function step(text: string): Line {
  return { mark: "step", tone: "dim", text };
}

function problem(text: string, note?: string): Line {
  return { mark: "problem", tone: "ask", text, note };
}

function progressText({ progress }: Extract<EventKind, { type: "progress" }>): string {
  const done = percent(progress);
  const amount = done === null ? progress.value.toLocaleString("en") : `${done}%`;
  return progress.message ?? `Progress ${amount}`;
}

/** "Row 10 of 500" and "Row 20 of 500" are one step. */
function sameStep(a: string, b: string): boolean {
  const words = (text: string) => text.replace(/\d[\d.,]*/g, "#");
  return words(a) === words(b);
}
