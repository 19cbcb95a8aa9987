// Lays out JSON that a person is asked to approve. It works on the text and builds no value, so
// no digit, repeated key or key such as `__proto__` can go missing.

const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|\{\s*\}|\[\s*\]|[{}[\],:]|[^\s"{}[\],:]+/g;
/** What draws nothing, or changes the direction of the text around it. */
const UNSEEN = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;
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
    return token.startsWith('"') ? token.replace(UNSEEN, asEscapes) : token.replace(/\s/g, "");
  });
  return pieces.join("");
}

function asEscapes(character: string): string {
  const units = character.split("").map((unit) => unit.charCodeAt(0).toString(16));
  return units.map((unit) => `\\u${unit.padStart(4, "0")}`).join("");
}
