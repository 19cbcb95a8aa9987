// Lays out JSON that a person is asked to approve. It works on the text and builds no value, so
// no digit, repeated key or key such as `__proto__` can go missing.

import { escapeUnseen } from "../text/unseen";

const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|\{\s*\}|\[\s*\]|[{}[\],:]|[^\s"{}[\],:]+/g;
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
