// Quoting for a line that the person pastes into a shell.

import { quote } from "shlex";

export function shellWord(text: string): string {
  // zsh expands a word that starts with =.
  return /^=[^']*$/.test(text) ? `'${text}'` : quote(text);
}
