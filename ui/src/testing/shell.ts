// Reads a command line more strictly than any shell, to judge the quoting of those that we write.

const QUOTED = /'([^']*)'|"([^"$`\\!]*)"/g;
/** zsh expands a word that starts with =. */
const WORD = new RegExp(`(?!=)(?:[\\w@%+=:,./-]|${QUOTED.source})+(?: |$)`, "gy");

/** Its words. Throws if a shell would expand or act on any part of it. */
export function shellWords(line: string): string[] {
  const words = line.match(WORD) ?? [];
  const rest = line.slice(words.join("").length);
  if (rest !== "") throw new Error(`A shell would not take this as it is: ${rest}`);
  return words.map((word) => word.replace(/ $/, "").replace(QUOTED, "$1$2"));
}
