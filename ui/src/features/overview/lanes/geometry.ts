// Where each mark of the lanes stands, in pixels, and the shapes that draw them.

import type { Lane, Mark, Period } from "../../../backend";

const CELL = 6;
const MOST_CELLS = 2000;
const TRACK = 14;
const BAR = 10;
const LOWEST_LANE = 38;
/** How far from a mark the pointer may be. */
const REACH = 5;

export type Scale = { period: Period; cells: number; width: number };
type Box = { x: number; y: number; width: number; height: number };
export type Placed = Box & { mark: Mark; lane: Lane };
export type PlacedLane = { lane: Lane; top: number; height: number; marks: Placed[] };
/** Path data for each kind of ink. */
export type Shapes = Record<"done" | "working" | "waiting" | "wrong" | "partlyWrong", string>;

export function cellsIn(width: number): number {
  return Math.min(MOST_CELLS, Math.floor(width / CELL));
}

/** A time outside the period is at its edge. */
export function xOf(at: number, { period: { from, to }, width }: Scale): number {
  return Math.round(Math.min(1, Math.max(0, (at - from) / (to - from))) * width);
}

export function timeAt(x: number, { period: { from, to }, width }: Scale): number {
  return from + Math.min(1, Math.max(0, x / width)) * (to - from);
}

/** Live marks reach to `now`. */
export function place(lanes: Lane[], scale: Scale, now: number): PlacedLane[] {
  let top = 0;
  return lanes.map((lane) => {
    const tracks = lane.marks.reduce((most, mark) => Math.max(most, mark.track + 1), 1);
    const busiest = lane.marks.reduce((most, it) => Math.max(most, it.isBrief ? it.runs : 0), 1);
    const height = Math.max(LOWEST_LANE, (tracks + 1) * TRACK + 4);
    const firstMiddle = top + (height - (tracks - 1) * TRACK) / 2;
    const marks = lane.marks.map((mark) => {
      const box = mark.isBrief ? tick(mark, busiest, scale) : bar(mark, scale, now);
      return { ...box, y: firstMiddle + mark.track * TRACK - box.height / 2, mark, lane };
    });
    top += height;
    return { lane, top: top - height, height, marks };
  });
}

/** The more runs it stands for, the higher it is. */
function tick(mark: Mark, busiest: number, { period, cells, width }: Scale): Omit<Box, "y"> {
  const share = ((mark.to ?? mark.from) - period.from) / (period.to - period.from);
  const cell = Math.min(cells - 1, Math.max(0, Math.floor(share * cells)));
  const height = busiest > 3 ? 4 + 2 * Math.round(4 * Math.sqrt(mark.runs / busiest)) : BAR;
  return { x: Math.round(((cell + 0.5) * width) / cells) - 2, width: 4, height };
}

function bar(mark: Mark, scale: Scale, now: number): Omit<Box, "y"> {
  const x = xOf(mark.from, scale);
  const width = Math.max(4, xOf(mark.to ?? now, scale) - x - 1);
  return { x: Math.min(x, scale.width - width), width, height: BAR };
}

export function shapesOf(marks: Placed[], scale: Scale): Shapes {
  const shapes = { done: "", working: "", waiting: "", wrong: "", partlyWrong: "" };
  for (const placed of marks) {
    const { mark, x, y, width, height } = placed;
    const isAllWrong = mark.problems === mark.runs;
    if (mark.isBrief && isAllWrong) {
      shapes.wrong += cross(x + width / 2, y + height / 2, 3);
      continue;
    }
    shapes[mark.to === null ? "working" : "done"] += rounded(placed);
    for (const box of waitsIn(placed, scale)) shapes.waiting += rounded(box);
    if (mark.problems === 0) continue;
    if (mark.isBrief) shapes.partlyWrong += cross(x + width / 2, y + height / 2 - 10, 2);
    else shapes.wrong += cross(x + width - 3, y + height / 2, 3.5);
  }
  return shapes;
}

function waitsIn({ mark, ...box }: Placed, scale: Scale): Box[] {
  if (mark.isBrief) {
    const waited = mark.waits.reduce((sum, { from, to }) => sum + to - from, 0);
    return 2 * waited > (mark.to ?? mark.from) - mark.from ? [box] : [];
  }
  const end = box.x + box.width;
  const open =
    mark.waitingSince === null ? [] : [{ from: mark.waitingSince, to: Number.POSITIVE_INFINITY }];
  const inSight = ({ from, to }: Period) => from < scale.period.to && to > scale.period.from;
  return [...mark.waits, ...open].filter(inSight).map(({ from, to }) => {
    const x = Math.max(box.x, Math.min(xOf(from, scale), end - 4));
    return { ...box, x, width: Math.max(4, Math.min(end, xOf(to, scale)) - x) };
  });
}

function rounded({ x, y, width, height }: Box): string {
  const [across, down] = [width - 4, height - 4];
  return `M${x + 2} ${y}h${across}q2 0 2 2v${down}q0 2-2 2h${-across}q-2 0-2-2v${-down}q0-2 2-2z`;
}

export function cross(x: number, y: number, arm: number): string {
  return `M${x - arm} ${y - arm}l${2 * arm} ${2 * arm}m0 ${-2 * arm}l${-2 * arm} ${2 * arm}`;
}

/** The mark that is nearest to a point, if it is within reach. */
export function markAt(lanes: PlacedLane[], x: number, y: number): Placed | undefined {
  const outside = (at: number, start: number, length: number) =>
    Math.max(0, start - at, at - start - length);
  const distance = (it: Box) =>
    Math.hypot(outside(x, it.x, it.width), outside(y, it.y + it.height / 2 - BAR / 2, BAR));
  const marks = lanes.find(({ top, height }) => y >= top && y < top + height)?.marks ?? [];
  return least(
    marks.filter((it) => distance(it) <= REACH),
    distance,
  );
}

/** Where a key leads from a mark, or from none. */
export function markAfter(key: string, lanes: PlacedLane[], from?: Placed): Placed | undefined {
  const row = lanes.findIndex(({ lane }) => lane === from?.lane);
  const marks = lanes[row]?.marks;
  if (!from || !marks) return lanes[0]?.marks.at(-1);
  const nearestIn = (lane?: PlacedLane) =>
    least(lane?.marks ?? [], (it) => Math.abs(it.x - from.x));
  const targets: Record<string, Placed | undefined> = {
    ArrowLeft: marks[marks.indexOf(from) - 1],
    ArrowRight: marks[marks.indexOf(from) + 1],
    ArrowUp: nearestIn(lanes[row - 1]),
    ArrowDown: nearestIn(lanes[row + 1]),
    Home: marks[0],
    End: marks.at(-1),
  };
  return targets[key] ?? from;
}

function least<Item>(items: Item[], measure: (item: Item) => number): Item | undefined {
  return items.reduce<Item | undefined>(
    (best, item) => (best === undefined || measure(item) < measure(best) ? item : best),
    undefined,
  );
}
