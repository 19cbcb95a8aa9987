import { screen } from "@testing-library/react";
import { expect, test } from "vitest";
import { useNavigation } from "../../../state/navigation";
import { draw, feed } from "../../../testing/page";
import { aRun, aSettledRun } from "../../../testing/samples";
import { RunRow } from "./RunRow";

const text = () => screen.getByRole("option").textContent;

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

test("an agent's run names its agent and project, and a click opens it", async () => {
  const origin = {
    client: "coder",
    folder: "/home/ada/shop/",
    traceId: null,
    waiter: null,
    wasEdited: false,
  };
  const { user } = draw(<RunRow listed={aRun({ origin })} selected={false} />);
  expect(text()).toMatch(/via coder in shop.*The agent stopped waiting/);
  await user.click(screen.getByRole("option"));
  expect(useNavigation.getState().run).toBe("run");
});
