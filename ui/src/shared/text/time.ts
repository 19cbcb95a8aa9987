// Spans and points of time as people read them.

const SECOND = 1000;
const MINUTE = 60 * SECOND;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;
const UNITS = { d: DAY, h: HOUR, m: MINUTE, s: SECOND, ms: 1 };

/** Such as `41s` or `14m 08s`. */
export function formatSpan(millis: number): string {
  const span = Math.max(0, millis);
  const whole = (unit: number) => Math.floor(span / unit);
  const padded = (count: number) => String(count).padStart(2, "0");
  if (span < MINUTE) return `${whole(SECOND)}s`;
  if (span < HOUR) return `${whole(MINUTE)}m ${padded(whole(SECOND) % 60)}s`;
  if (span < DAY) return `${whole(HOUR)}h ${padded(whole(MINUTE) % 60)}m`;
  return `${whole(DAY)}d ${whole(HOUR) % 24}h`;
}

/** Like `formatSpan`, with tenths for a short span that no longer grows. */
export function formatFinalSpan(millis: number): string {
  if (millis >= 9950) return formatSpan(Math.max(millis, 10 * SECOND));
  return millis < 50 ? "<0.1s" : `${(millis / SECOND).toFixed(1)}s`;
}

/** The exact span, as the engine reads it back. */
export function writeSpan(millis: number | null): string {
  let rest = millis ?? 0;
  const parts: string[] = [];
  for (const [unit, size] of Object.entries(UNITS)) {
    if (rest >= size) parts.push(`${Math.floor(rest / size)}${unit}`);
    rest %= size;
  }
  return parts.join(" ");
}

/** Such as `10:30:02`, in the local time zone. */
export function formatClock(at: number): string {
  return new Date(at).toTimeString().slice(0, 8);
}

export function startOfDay(at: number): number {
  return new Date(at).setHours(0, 0, 0, 0);
}

// Named, since the system's own locale can be one that Intl refuses, such as C.
const DATE = new Intl.DateTimeFormat("en-GB", { dateStyle: "long" });

export function formatDay(at: number, now: number): string {
  const daysAgo = Math.round((startOfDay(now) - startOfDay(at)) / DAY);
  if (daysAgo === 0) return "Today";
  return daysAgo === 1 ? "Yesterday" : DATE.format(at);
}

/** Such as `Today, 10:30:02`. */
export function formatMoment(at: number): string {
  return `${formatDay(at, Date.now())}, ${formatClock(at)}`;
}
