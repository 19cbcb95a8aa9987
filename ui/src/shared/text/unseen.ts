// Characters that draw nothing, act on a terminal, or turn the text around them.

const UNSEEN = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;

/** Writes them as JSON escapes, which mean the same inside a string. */
export function escapeUnseen(text: string): string {
  const spell = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return text.replace(UNSEEN, (character) => character.split("").map(spell).join(""));
}
