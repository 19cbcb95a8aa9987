import { screen } from "@testing-library/react";
import { beforeEach, expect, test } from "vitest";
import { draw, feed } from "../../../testing/page";
import { aRun, aSettledRun } from "../../../testing/samples";
import { onCommand } from "../../../testing/script";
import { RunRow } from "./RunRow";

const text = () => screen.getByRole("option").textContent;

beforeEach(() => onCommand("getUsualTime", () => null));

test("a row follows its run's progress, and then says how it ended", () => {
  const run = aRun();
  feed({ runs: [run] });
  draw(<RunRow listed={run} selected={false} />);
  expect(screen.queryByRole("progressbar")).toBeNull();

  feed({
    runs: [
      aRun({
        revision: 2,
        activity: "Copying",
        progress: { value: 31, total: 50, message: "Copying" },
      }),
    ],
  });
  expect(screen.getByRole("progressbar").getAttribute("aria-valuenow")).toBe("62");
  expect(text()).toContain("Copying");

  feed({ runs: [aSettledRun({ revision: 3, activity: "No such table" }, { toolError: true })] });
  expect(screen.queryByRole("progressbar")).toBeNull();
  expect(screen.getByRole("img", { name: "Tool error" })).toBeTruthy();
  expect(text()).toContain("Tool error: No such table");
});

test("a server's markup stays text", () => {
  const { container } = draw(<RunRow listed={aRun({ tool: "<img src=x>" })} selected={false} />);
  expect(text()).toContain("<img src=x>");
  expect(container.querySelector("img")).toBeNull();
});

test("an agent's run names its agent and project", () => {
  const origin = {
    client: "coder",
    folder: "/home/ada/shop/",
    traceId: null,
    waiter: null,
    wasEdited: false,
  };
  draw(<RunRow listed={aRun({ origin })} selected={false} />);
  expect(text()).toMatch(/via coder in shop.*The agent stopped waiting/);
});

test("a run with no total is compared with its tool's history, without its waits", async () => {
  onCommand("getUsualTime", () => ({ median: 60_000, slowAfter: 125_000, runs: 5 }));
  const run = aRun({ createdAt: Date.now() - 200_000, waited: 150_000 });
  draw(<RunRow listed={run} selected={false} />);
  await screen.findByText(/usually 1m/);
  expect(text()).not.toContain("slower");

  feed({ runs: [{ ...run, revision: 2, waited: 0 }] });
  expect(text()).toContain("Much slower than usual");

  feed({ runs: [{ ...run, revision: 3, progress: { value: 1, total: 2, message: null } }] });
  expect(text()).not.toContain("usual");
});
