// The timeline's lines for an input: what was asked, and who answered what.

import type { Answerer, EventKind, Question, Response } from "../../../backend";
import {
  at,
  isObject,
  type JsonValue,
  listAt,
  textAt,
  tryParseJson,
  writeJson,
} from "../../../shared/json/values";
import { counted, shortId } from "../../../shared/text/text";
import type { Line } from "./timeline";

type Answered = Extract<EventKind, { type: "answered" }>;

const WHO: Record<Answerer, string> = {
  person: "You",
  rule: "A rule",
  saved_roots: "The saved roots",
  agent_roots: "The agent's roots",
};

export function askedLine(question: Question): Line {
  const line = { mark: "needs_input", tone: "ask" } as const;
  switch (question.kind) {
    case "form":
      return { ...line, text: `Asked: ${question.message}` };
    case "url":
      return { ...line, text: `Asked: ${question.message}`, code: question.url };
    case "sampling":
      return { ...line, text: "Asked for a model's reply", note: question.turns.at(-1)?.text };
    case "roots":
      return { ...line, text: "Asked which folders it may read" };
    case "call":
      return {
        ...line,
        text: "Held for your approval",
        code: listFields(tryParseJson(question.arguments)),
      };
  }
}

export function answerLine({ by, rule, response }: Answered, question: Question | undefined): Line {
  const who = rule ? `The rule ${shortId(rule)}` : WHO[by];
  const result = tryParseJson(response.result ?? "null");
  if (response.verdict !== "accepted") {
    const no = { mark: "cancelled", tone: "dim" } as const;
    if (question?.kind === "call") {
      return { ...no, text: `${who} ${response.verdict} the call`, note: textAt(result, "reason") };
    }
    const what = response.verdict === "declined" ? "declined" : "cancelled the request";
    return { ...no, text: `${who} ${what}` };
  }
  const yes = { mark: "completed", tone: "ok" } as const;
  switch (question?.kind) {
    case "roots": {
      const folders = foldersIn(result);
      const text = `${who} shared ${counted(folders.length, "folder")}`;
      return { ...yes, text, code: folders.join("\n") };
    }
    case "sampling": {
      const model = textAt(result, "model") ?? "human";
      const text = model === "human" ? `${who} replied` : `${who} replied. Drafted by ${model}`;
      return { ...yes, text, note: textAt(at(result, "content"), "text") };
    }
    case "call":
      return {
        ...yes,
        text: `${who} approved the call${at(result, "arguments") ? " with other arguments" : ""}`,
      };
    case "url":
      return { ...yes, text: `${who} agreed to visit ${question.host}` };
    default:
      return { ...yes, text: `${who} answered`, code: listFields(at(result, "content"), ",\n") };
  }
}

export function rootsGivenLine(response: Response): Line {
  const folders = foldersIn(tryParseJson(response.result ?? "null"));
  const lead = "The server asked which folders it may read, and was given";
  if (folders.length === 0) {
    const note = "To share one, add it under Roots on the server's page.";
    return { mark: "problem", tone: "ask", text: `${lead} none`, note };
  }
  const text = `${lead} ${counted(folders.length, "folder")}`;
  return { mark: "step", tone: "dim", text, code: folders.join("\n") };
}

function foldersIn(result: JsonValue | undefined): string[] {
  return (listAt(result, "roots") ?? []).map((root) => pathOf(textAt(root, "uri") ?? ""));
}

export function listFields(value: JsonValue | undefined, between = ", "): string {
  const fields = Object.entries(isObject(value) ? value : {});
  return fields.map(([name, field]) => `${name}: ${writeJson(field)}`).join(between);
}

/** The engine made these URIs, so they decode unless the path was not UTF-8. */
function pathOf(uri: string): string {
  try {
    return decodeURIComponent(uri.replace(/^file:\/\/(\/(?=[A-Za-z]:))?/, ""));
  } catch {
    return uri;
  }
}
