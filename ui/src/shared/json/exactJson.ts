// Lays out JSON that a person is asked to approve. It works on the text and builds no value, so
// no digit, repeated key or key such as `__proto__` can go missing.

import { escapeUnseen } from "../text/unseen";

const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|\{\s*\}|\[\s*\]|[{}[\],:]|[^\s"{}[\],:]+/g;
const LOOKS_LIKE_JSON = /^(?:["[{]|(?:true|false|null|-?[\d.]+(?:e[+-]?\d+)?|)$)/i;
const MOST_INDENTS = 12;

/** The same document, indented, with unseen characters written as escapes. */
export function exactJson(json: string): string {
  let depth = 0;
  const newLine = (step: number) => {
    depth += step;
    return `\n${"  ".repeat(Math.max(0, Math.min(depth, MOST_INDENTS)))}`;
  };
  const pieces = Array.from(json.matchAll(TOKEN), ([token]) => {
    if (token === "{" || token === "[") return token + newLine(1);
    if (token === "}" || token === "]") return newLine(-1) + token;
    if (token === ",") return token + newLine(0);
    if (token === ":") return ": ";
    return token.startsWith('"') ? escapeUnseen(token) : token.replace(/\s/g, "");
  });
  return pieces.join("");
}

/** The members of an object, each name and value as the JSON that it was written in. */
export function exactMembers(json: string): [name: string, value: string][] {
  const members: [string, string][] = [];
  let [depth, name, start] = [0, "", 0];
  for (const { 0: token, index } of json.matchAll(TOKEN)) {
    if (depth === 1 && (token === ":" || token === "," || token === "}")) {
      const text = json.slice(start, index).trim();
      if (token === ":") name = text;
      else members.push([name, text]);
    }
    if (token === "{" || token === "[") depth += 1;
    if (token === "}" || token === "]") depth -= 1;
    if (depth === 1 && (token === "{" || token === ":" || token === ",")) start = index + 1;
  }
  return members;
}

/** A string reads best without its quotes and escapes, unless it could then pass for another. */
export function plainOrExact(json: string): string {
  const text: unknown = json.startsWith('"') ? JSON.parse(json) : undefined;
  if (typeof text !== "string") return exactJson(json);
  const onOneLine = text.replaceAll("\n", " ");
  const isPlain = escapeUnseen(onOneLine) === onOneLine && text === text.trim();
  return isPlain && !LOOKS_LIKE_JSON.test(text) ? text : exactJson(json);
}
