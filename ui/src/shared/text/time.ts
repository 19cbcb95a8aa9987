// Spans and points of time as people read them. What the first drawing needs is written without
// Intl and `toTimeString`, whose first use loads the locale's data and delays a launch.

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;
const UNITS = { d: DAY, h: HOUR, m: MINUTE, s: SECOND, ms: 1 };

const padded = (count: number) => String(count).padStart(2, "0");

/** Such as `41s` or `14m 08s`. */
export function formatSpan(millis: number): string {
  const span = Math.max(0, millis);
  const whole = (unit: number) => Math.floor(span / unit);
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
  const date = new Date(at);
  return [date.getHours(), date.getMinutes(), date.getSeconds()].map(padded).join(":");
}

export function startOfDay(at: number): number {
  return new Date(at).setHours(0, 0, 0, 0);
}

let longDate: Intl.DateTimeFormat | undefined;

export function formatDay(at: number, now: number): string {
  const daysAgo = Math.round((startOfDay(now) - startOfDay(at)) / DAY);
  if (daysAgo === 0) return "Today";
  if (daysAgo === 1) return "Yesterday";
  // The locale is named, since the system's own can be one that Intl refuses, such as C.
  longDate ??= new Intl.DateTimeFormat("en-GB", { dateStyle: "long" });
  return longDate.format(at);
}

/** Such as `Today, 10:30:02`. */
export function formatMoment(at: number): string {
  return `${formatDay(at, Date.now())}, ${formatClock(at)}`;
}

/** Such as `10:30`. */
export function formatMinute(at: number): string {
  return formatClock(at).slice(0, 5);
}

function partsOfDate(at: number) {
  const [weekday, month, day] = new Date(at).toDateString().split(" ");
  return { weekday, month, day: Number(day) };
}

/** Such as `29 Dec`. */
function formatShortDate(at: number): string {
  const { day, month } = partsOfDate(at);
  return `${day} ${month}`;
}

/** Such as `Tue 29`. */
export function formatWeekday(at: number): string {
  const { weekday, day } = partsOfDate(at);
  return `${weekday} ${day}`;
}

/** Such as `10:30` for today, and `29 Dec 10:30` for another day. */
export function formatRecent(at: number, now: number): string {
  const isToday = startOfDay(at) === startOfDay(now);
  return isToday ? formatMinute(at) : `${formatShortDate(at)} ${formatMinute(at)}`;
}

/** Such as `10:30 – 11:15`, with the days unless it is today, and with seconds if it is short. */
export function formatPeriod({ from, to }: { from: number; to: number }, now: number): string {
  const time = to - from < 5 * MINUTE ? formatClock : formatMinute;
  const dated = (at: number, day: number) =>
    startOfDay(at) === startOfDay(day) ? time(at) : `${formatShortDate(at)} ${time(at)}`;
  const [start, end] = [dated(from, now), dated(to, from)];
  return time(from) === end ? start : `${start} – ${end}`;
}

/** In its largest unit alone, such as `41s` or `14m`. */
export function formatAge(millis: number): string {
  return formatSpan(millis).split(" ")[0] ?? "";
}

/** Like `formatFinalSpan`, with milliseconds for what takes less than a second. */
export function formatMeasure(millis: number): string {
  return millis < SECOND ? `${millis}ms` : formatFinalSpan(millis);
}
