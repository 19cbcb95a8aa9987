import { screen } from "@testing-library/react";
import { expect, test } from "vitest";
import type { Waiter } from "../../../backend";
import { draw, feed } from "../../../testing/page";
import { aRun } from "../../../testing/samples";
import { RunRow } from "./RunRow";

function awaitedBy(waiter: Waiter | null, revision: number) {
  const origin = { client: "coder", folder: "/srv/shop", traceId: null, waiter, wasEdited: false };
  return aRun({ state: "needs_input", origin, revision });
}

test("a row says that its agent stopped waiting, until it calls again", () => {
  draw(<RunRow listed={awaitedBy(null, 1)} selected={false} />);
  expect(screen.getByRole("option").textContent).toMatch(
    /via coder in shopThe agent stopped waiting$/,
  );

  feed({ runs: [awaitedBy({ session: "proxy", call: "second" }, 2)] });

  expect(screen.getByRole("option").textContent).toMatch(/via coder in shop$/);
});
