import { screen } from "@testing-library/react";
import { expect, test } from "vitest";
import { emptyEngineState } from "../state/engineState";
import { draw, feed } from "../testing/page";
import { onCommand } from "../testing/script";
import { StorageFault } from "./StorageFault";

function setAside(count: number, storageProblem: string | null = null) {
  onCommand("listSetAside", () => Array.from({ length: count }, (_, at) => `Run ${at} is bad.`));
  feed({ overview: { ...emptyEngineState.overview, setAside: count, storageProblem } });
}

test("unreadable rows are named until dismissed, and again when more are found", async () => {
  const { user, container } = draw(<StorageFault />);
  expect(container.textContent).toBe("");
  setAside(1);
  await screen.findByText("Run 0 is bad.");
  await user.click(screen.getByRole("button", { name: "Dismiss" }));
  expect(container.textContent).toBe("");

  setAside(5);
  await screen.findByText("Run 2 is bad.");
  expect(container.textContent).toMatch(/Run 2 is bad\.taskwatch list names 2 more\.$/);
});

test("that nothing can be saved comes first", () => {
  setAside(1, "The disk is full.");
  const { container } = draw(<StorageFault />);
  expect(container.textContent).toBe("Taskwatch cannot save. The disk is full.");
});
