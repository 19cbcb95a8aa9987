import { screen } from "@testing-library/react";
import { expect, test } from "vitest";
import { draw, feed } from "../../testing/page";
import { aQuestion, aRun } from "../../testing/samples";
import { Asker } from "./Asker";

test("a question that two runs could own names both", () => {
  feed({
    runs: [
      aRun({ id: "one", argumentsPreview: "version 2" }),
      aRun({ id: "other", tool: "migrate", argumentsPreview: "table orders" }),
      aRun({ id: "unrelated", tool: "backfill" }),
    ],
  });
  draw(<Asker input={aQuestion("whose", "Go on?", { run: null, candidates: ["one", "other"] })} />);

  const { children } = screen.getByRole("region", { name: "Who may be asking" });
  expect(Array.from(children, (line) => line.textContent)).toEqual([
    "It did not say which of these runs is asking:",
    "deploy · version 2",
    "migrate · table orders",
  ]);
});

test("the question of a destructive tool is marked so", () => {
  const input = aQuestion("go", "Go on?");
  const { container, rerender } = draw(<Asker input={input} />);
  expect(container.textContent).not.toContain("Destructive");
  rerender(<Asker input={{ ...input, toolHints: { readOnly: false, destructive: true } }} />);
  expect(container.textContent).toContain("Destructive");
});
