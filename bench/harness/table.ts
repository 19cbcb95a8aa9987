// The figures, and the Markdown table that they make.

const MEBIBYTE = 2 ** 20;

const UNITS = {
  ms: (value: number) => (value < 1000 ? `${digits(value)} ms` : `${digits(value / 1000)} s`),
  bytes: (value: number) => `${digits(value / MEBIBYTE)} MiB`,
  // Rounded down, so that 98.96% does not read as 99%.
  share: (value: number) => `${Math.floor(value * 1000) / 10}%`,
  cpu: (value: number) => `${(value * 100).toFixed(1)}% of a core`,
  count: (value: number) => value.toLocaleString("en"),
};

/** Work that was stopped unfinished after this many milliseconds. */
export type Capped = { cappedAt: number };

export type Line = {
  work: string;
  unit: keyof typeof UNITS;
  figure: number;
  /** `undefined` as a value is a baseline that was left out of this run. */
  baseline?: [name: string, value: number | Capped | undefined];
  target?: string;
};

export type Options = { inspector: boolean; pollingMinutes: number };
export type Row = (options: Options) => Promise<Line[]>;

export const HEADER = "| Work | Taskwatch | Baseline | Ratio | Target |\n|---|--:|---|--:|---|";

/** A figure with several baselines has a line for each that was taken, and is named once. */
export function markdown(lines: Line[]): string[] {
  return lines.flatMap(({ work, unit, figure, baseline, target = "" }, index) => {
    const isRepeat = work === lines[index - 1]?.work;
    if (isRepeat && baseline?.[1] === undefined) return [];
    const ours = isRepeat ? ["", ""] : [work, UNITS[unit](figure)];
    return `| ${[...ours, ...compare(unit, figure, baseline), target].join(" | ")} |`;
  });
}

function compare(unit: Line["unit"], figure: number, baseline: Line["baseline"]): string[] {
  const [name, value] = baseline ?? [];
  if (value === undefined) return ["", ""];
  if (typeof value === "number") {
    return [`${name}: ${UNITS[unit](value)}`, value > 0 ? `${digits(figure / value)}×` : ""];
  }
  const ratio = unit === "ms" ? `under ${digits(figure / value.cappedAt)}×` : "";
  return [`${name}: stopped after ${UNITS.ms(value.cappedAt)}`, ratio];
}

function digits(value: number): string {
  return value.toLocaleString("en", { maximumSignificantDigits: 3 });
}
