import { expect, test } from "vitest";
import { emptyEngineState } from "../../state/engineState";
import { button, draw, feed } from "../../testing/page";
import { onCommand, sent } from "../../testing/script";
import { ResumedLine } from "./ResumedLine";

test("the line is dismissed in the engine, so that a reload does not bring it back", async () => {
  const { overview } = emptyEngineState;
  onCommand("dismissResumed", () => null);
  feed({ overview: { ...overview, resumed: { ...overview.resumed, live: 1 } } });
  const { user, container } = draw(<ResumedLine />);
  expect(container.textContent).toBe("Resumed 1 run: 1 is live.");

  await user.click(button("Dismiss"));
  expect(sent("dismissResumed")).toHaveLength(1);

  feed({ overview });
  expect(container.textContent).toBe("");
});
