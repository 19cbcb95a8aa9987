// The system that the page runs on. What depends on it takes it as an argument, so that tests reach each.

export type Platform = "linux" | "mac" | "windows";

/** `name` is the browser's `navigator.platform`, such as `MacIntel` or `Win32`. */
export function platformNamed(name: string): Platform {
  if (name.startsWith("Mac")) return "mac";
  return name.startsWith("Win") ? "windows" : "linux";
}

export const PLATFORM = platformNamed(globalThis.navigator?.platform ?? "");
