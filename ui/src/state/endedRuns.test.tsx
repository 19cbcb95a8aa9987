import { expect, test } from "vitest";
import { feed } from "../testing/page";
import { aSettledRun } from "../testing/samples";
import { limitEndedRuns } from "./endedRuns";
import { useEngine } from "./engine";
import { showView } from "./navigation";

test("ended runs do not pile up behind the overview, and stay while a list shows them", () => {
  limitEndedRuns();
  const many = Array.from({ length: 1001 }, (_, id) => aSettledRun({ id: `${id}` }));
  feed({ runs: many });
  expect(useEngine.getState().settled.size).toBe(0);

  showView({ type: "all" });
  feed({ runs: many });
  expect(useEngine.getState().settled.size).toBe(1001);
});
