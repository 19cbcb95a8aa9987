// Shortcuts as they are pressed, and as they are shown.

import { PLATFORM } from "./platform";

type Press = Pick<KeyboardEvent, "key" | "code" | "ctrlKey" | "metaKey" | "altKey" | "shiftKey">;

/** Names a press as an action's `keys` do, in which `Ctrl` stands for ⌘ on a Mac. */
export function keysOf(press: Press, platform = PLATFORM): string {
  const { key, code, ctrlKey, metaKey, altKey, shiftKey } = press;
  const isMac = platform === "mac";
  // Windows reports AltGr, which some layouts need for a slash, as Ctrl and Alt.
  if (ctrlKey && altKey && !isMac) return key;
  if (altKey || (isMac ? ctrlKey : metaKey)) return "";
  // The key that a Mac labels "delete" is reported as Backspace.
  if (!ctrlKey && !metaKey) return isMac && key === "Backspace" ? "Delete" : key;
  // A digit goes by its place, since AZERTY shifts it, as does a letter of another alphabet.
  const byPlace = /^Digit(\d)$/.exec(code) ?? (/^[ -~]$/.test(key) ? null : /^Key(.)$/.exec(code));
  return shiftKey ? "" : `Ctrl+${byPlace?.[1] ?? key.toUpperCase()}`;
}

export function showKeys(keys: string, platform = PLATFORM): string {
  if (platform !== "mac") return keys;
  return keys.replace("Ctrl+", "⌘").replace("Shift+", "⇧").replace("Delete", "⌫");
}

/** Spells an action's `keys` for `aria-keyshortcuts`. */
export function ariaKeys(keys: string, platform = PLATFORM): string {
  return keys.replace("Ctrl+", platform === "mac" ? "Meta+" : "Control+");
}

/** A Mac opens a menu at a click with Ctrl, and WebKit then reports the click as well. */
export function isMenuClick({ ctrlKey }: Pick<Press, "ctrlKey">, platform = PLATFORM): boolean {
  return ctrlKey && platform === "mac";
}
