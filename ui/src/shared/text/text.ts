// Small helpers for sentences.

/** Such as `1,284`. `toLocaleString` would load the locale's data during a launch. */
export function formatCount(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ",");
}

/** Such as `1 folder` or `1,284 runs`. */
export function counted(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** Never cuts in the middle of a character, such as an emoji, that takes two code units. */
export function startOf(text: string, limit: number): string {
  return text.length > limit ? text.slice(0, limit).replace(/[\ud800-\udbff]$/, "") : text;
}

export function clip(text: string, limit: number): string {
  return text.length > limit ? `${startOf(text, limit)}…` : text;
}

/** Makes a short name that has no folder and is not hidden. It keeps the end, for the extension. */
export function safeFileName(name: string): string {
  const plain = [...name.slice(-200).replace(/[^\p{L}\p{N}._-]+/gu, "-")].slice(-60).join("");
  return plain.replace(/^[.-]+/, "") || "result";
}

/** Such as `812 bytes` or `1.4 MB`. */
export function formatSize(bytes: number): string {
  if (bytes < 1000) return counted(bytes, "byte");
  return bytes < 999_950 ? `${(bytes / 1e3).toFixed(1)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

/** The start of an id, as the command line shows it. */
export function shortId(id: string): string {
  return id.slice(0, 8);
}

/** Such as `a, b, and c`. */
export function formatList(names: Iterable<string>): string {
  return new Intl.ListFormat("en").format(new Set(names));
}
