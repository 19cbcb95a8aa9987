// Shortcuts as they are pressed, and as they are shown.

type Press = Pick<KeyboardEvent, "key" | "code" | "ctrlKey" | "metaKey" | "altKey" | "shiftKey">;

export const IS_MAC = globalThis.navigator?.platform.startsWith("Mac") ?? false;

/** A press in the form of an action's `keys`. */
export function keysOf({ key, code, ctrlKey, metaKey, altKey, shiftKey }: Press): string {
  // Windows reports AltGr, which some layouts need for a slash, as Ctrl and Alt.
  if (ctrlKey && altKey) return key;
  if (altKey || (IS_MAC ? ctrlKey : metaKey)) return "";
  if (!ctrlKey && !metaKey) return key;
  // A digit goes by its place, since AZERTY shifts it, as does a letter of another alphabet.
  const byPlace = /^Digit(\d)$/.exec(code) ?? (/^[ -~]$/.test(key) ? null : /^Key(.)$/.exec(code));
  return shiftKey ? "" : `Ctrl+${byPlace?.[1] ?? key.toUpperCase()}`;
}

export function showKeys(keys: string): string {
  return IS_MAC ? keys.replace("Ctrl+", "⌘") : keys;
}
