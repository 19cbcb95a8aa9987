// Reads a span more strictly than the engine, to judge those that the page writes.

const SIZES: Record<string, number> = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000, ms: 1 };

/** `NaN` unless it is whole numbers with their units, a space apart. */
export function sumOfSpan(text: string): number {
  return text.split(" ").reduce((sum, part) => {
    const [, count, unit = ""] = /^(\d+)([a-z]+)$/.exec(part) ?? [];
    return sum + Number(count) * (SIZES[unit] ?? Number.NaN);
  }, 0);
}
