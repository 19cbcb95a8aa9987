// Quoting for a line that the person pastes into a shell.

import { quote } from "shlex";

export function shellWord(text: string): string {
  // zsh expands a word that starts with =.
  return /^=[^']*$/.test(text) ? `'${text}'` : quote(text);
}

/** PowerShell 7.3 and later hand such a word to a program unchanged. */
export function powerShellWord(text: string): string {
  return /^[a-z][\w-]*$/i.test(text) ? text : powerShellString(text);
}

/** PowerShell also ends a string at a curly quote, so each kind is doubled. */
export function powerShellString(text: string): string {
  return `'${text.replace(/['‘’‚‛]/g, "$&$&")}'`;
}
