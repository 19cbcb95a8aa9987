import { expect, test } from "vitest";
import type { Lane, Mark } from "../../../backend";
import { markAfter, markAt, place, shapesOf } from "./geometry";

const SCALE = { period: { from: 0, to: 600 }, cells: 100, width: 600 };

function aMark(run: number, from: number, to: number | null, part: Partial<Mark> = {}): Mark {
  const plain = { track: 0, isBrief: false, runs: 1, problems: 0, waits: [], waitingSince: null };
  return { ...plain, run, from, to, ...part };
}

function placed(...lanes: Mark[][]) {
  const aLane = (marks: Mark[]): Lane => ({
    serverId: "s",
    server: "s",
    caller: { type: "person" },
    marks,
  });
  return place(lanes.map(aLane), SCALE, 500);
}

function inks(mark: Mark): string[] {
  const shapes = shapesOf(placed([mark])[0]?.marks ?? [], SCALE);
  return Object.entries(shapes).flatMap(([ink, path]) => (path ? ink : []));
}

test("a bar is cut to the period, a live one reaches the present, and none is too thin to see", () => {
  const [lane] = placed([
    aMark(1, -90, 100),
    aMark(2, 200, null),
    aMark(3, 599, 900, { track: 1 }),
  ]);
  expect(lane?.marks.map(({ x, width }) => [x, width])).toEqual([
    [0, 99],
    [200, 299],
    [596, 4],
  ]);
});

test("waiting and going wrong each have a shape of their own", () => {
  expect(inks(aMark(1, 0, null, { waitingSince: 300 }))).toEqual(["working", "waiting"]);
  expect(inks(aMark(1, 0, 100, { problems: 1 }))).toEqual(["done", "wrong"]);
  expect(inks(aMark(1, 0, 1, { isBrief: true, problems: 1 }))).toEqual(["wrong"]);
  expect(inks(aMark(1, 0, 1, { isBrief: true, runs: 9, problems: 1 }))).toEqual([
    "done",
    "partlyWrong",
  ]);
  expect(inks(aMark(1, -90, 100, { waits: [{ from: -80, to: -10 }] }))).toEqual(["done"]);
});

test("the pointer finds the nearest mark, and the keys reach every one", () => {
  const lanes = placed([aMark(1, 0, 100), aMark(2, 104, 200)], [aMark(3, 0, 9), aMark(4, 90, 99)]);
  const under = (x: number, y: number) => markAt(lanes, x, y)?.mark.run;
  expect([under(103, 19), under(300, 19), under(95, 57), under(95, 40)]).toEqual([
    2,
    undefined,
    4,
    undefined,
  ]);

  let current = markAfter("ArrowLeft", lanes);
  const walked = ["ArrowRight", "ArrowDown", "Home", "ArrowDown", "ArrowUp"].map((key) => {
    current = markAfter(key, lanes, current);
    return current?.mark.run;
  });
  expect(walked).toEqual([2, 4, 3, 3, 1]);
});
