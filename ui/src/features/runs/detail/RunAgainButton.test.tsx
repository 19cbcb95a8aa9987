import { waitFor } from "@testing-library/react";
import { expect, test } from "vitest";
import { useAction } from "../../../shared/hooks/useAction";
import { useNavigation } from "../../../state/navigation";
import { button, draw } from "../../../testing/page";
import { aDetail, aRun, aSettledRun } from "../../../testing/samples";
import { onCommand, sent } from "../../../testing/script";
import { RunAgainButton } from "./RunAgainButton";

const earlier = aSettledRun();

function Again() {
  return <RunAgainButton run={earlier} action={useAction()} />;
}

async function runAgain(risk: string | null) {
  onCommand("findRiskOfRepeating", () => risk);
  onCommand("getRun", () => aDetail(earlier));
  onCommand("runAgain", () => aRun({ id: "again" }));
  await draw(<Again />).user.click(button("Run again"));
}

test("a call with no risk starts at once, and its run is shown", async () => {
  await runAgain(null);
  await waitFor(() =>
    expect(useNavigation.getState()).toMatchObject({ run: "again", dialog: null }),
  );
});

test("a call with a risk opens in New run, and is not started", async () => {
  const risk = "The earlier run may have taken effect.";
  await runAgain(risk);
  await waitFor(() =>
    expect(useNavigation.getState().dialog).toMatchObject({ type: "newRun", again: { risk } }),
  );
  expect(sent("runAgain")).toEqual([]);
});
