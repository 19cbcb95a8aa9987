// The page never sees a saved secret, only the reference that the engine puts in its place.

export function isInKeyring(value: string): boolean {
  return /^\$\{secret:[^}]+\}$/.test(value);
}
