// What one logged line says: its level, its words, and the fields of a structured message.

import Anser from "anser";
import type { EngineEvent, Seq } from "../../backend";
import { isObject, type JsonValue, tryParseJson, writeJson } from "../json/values";

export type Level = "debug" | "info" | "warning" | "error";

export type Line = {
  seq: Seq;
  at: number;
  /** It is the whole server's, and no one run's. */
  shared: boolean;
  isStderr: boolean;
  tag: string;
  level: Level;
  /** With its terminal colours. */
  text: string;
  plain: string;
  fields: [name: string, value: string][];
  /** All of it in lower case, to search in. */
  sought: string;
};

/** A line with any other tag counts as info. */
const LEVELS = new Map<string, Level>([
  ["trace", "debug"],
  ["debug", "debug"],
  ["warn", "warning"],
  ["warning", "warning"],
  ["problem", "warning"],
  ["error", "error"],
  ["fatal", "error"],
  ["critical", "error"],
  ["alert", "error"],
  ["emergency", "error"],
]);
/** pino and bunyan number their levels by tens, so a tenth of the number is an index here. */
const NUMBERED_LEVELS = ["trace", "trace", "debug", "info", "warning", "error", "fatal"];
const LEVEL_IN_TEXT = /^.{0,60}?\b(DEBUG|INFO|WARN|WARNING|ERROR|FATAL|CRITICAL)\b/;

const known = new WeakMap<EngineEvent, Line>();

/** Each event is read once, since a long log is looked through at every update. */
export function lineOf(event: EngineEvent): Line {
  const line = known.get(event) ?? read(event);
  known.set(event, line);
  return line;
}

function read({ seq, at, shared, kind }: EngineEvent): Line {
  const { level, source, logger, ...said } =
    kind.type === "log"
      ? kind.line
      : {
          level: kind.type,
          source: null,
          logger: null,
          text: "message" in kind ? kind.message : "",
        };
  const message = readStructured(said.text) ?? { text: said.text, level: undefined, fields: [] };
  const text = logger ? `${logger}: ${message.text}` : message.text;
  const plain = text.includes("\x1b") ? Anser.ansiToText(text) : text;
  const tag = level ?? message.level ?? source ?? "";
  const named = level ?? message.level ?? LEVEL_IN_TEXT.exec(plain)?.[1]?.toLowerCase();
  const { fields } = message;
  return {
    seq,
    at,
    shared,
    isStderr: source === "stderr",
    tag,
    level: LEVELS.get(named ?? "") ?? "info",
    text,
    plain,
    fields,
    sought: withFields({ plain, fields }).toLowerCase(),
  };
}

export function withFields({ plain, fields }: Pick<Line, "plain" | "fields">): string {
  return [plain, ...fields.map(([name, value]) => `${name}=${value}`)].join(" ");
}

function readStructured(text: string) {
  const whole = text.startsWith("{") ? tryParseJson(text) : undefined;
  if (!isObject(whole)) return undefined;
  const written = (value: JsonValue) => (typeof value === "string" ? value : writeJson(value));
  // FastMCP and Python's logging put the caller's own fields under "extra".
  const members = Object.entries(whole)
    .flatMap(([name, value]) =>
      name === "extra" && isObject(value) ? Object.entries(value) : [[name, value] as const],
    )
    .filter(([, value]) => value !== null)
    .map(([name, value]): [string, string] => [name, written(value)]);
  const find = (...names: string[]) => members.find(([name]) => names.includes(name));
  const [words, level] = [find("msg", "message", "event"), find("level", "levelname", "severity")];
  return {
    text: words?.[1] ?? "",
    level: level && (NUMBERED_LEVELS[Number(level[1]) / 10] ?? level[1].toLowerCase()),
    fields: members.filter((member) => member !== words && member !== level),
  };
}
