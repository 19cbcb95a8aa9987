import { screen, waitFor } from "@testing-library/react";
import { expect, test } from "vitest";
import type { EventKind } from "../../backend";
import { button, draw, giveElementsAHeight } from "../../testing/page";
import { eventsAt } from "../../testing/samples";
import { backend } from "../../testing/script";
import { LogView, useLog } from "./LogView";

const EVENTS = eventsAt(
  ...["debug", "info", "warning", "error"].map((level): [number, EventKind] => [
    0,
    { type: "log", line: { source: "server", level, logger: null, text: `Said as ${level}` } },
  ]),
);

function Log() {
  const log = useLog({
    queryKey: ["log"],
    readAfter: async (after) => (after === null ? EVENTS : []),
    revision: () => 0,
  });
  return <LogView log={log} />;
}

async function expectLevels(...levels: string[]) {
  const shown = () =>
    screen.queryAllByRole("listitem").map((line) => line.textContent.split("Said as ")[1]);
  await waitFor(() => expect(shown()).toEqual(levels));
}

test("lines are filtered by level and by words, and those that are left are copied", async () => {
  giveElementsAHeight();
  const { user } = draw(<Log />);
  await expectLevels("debug", "info", "warning", "error");

  await user.click(button("Info"));
  await expectLevels("info", "warning", "error");
  await user.click(button("Warnings"));
  await expectLevels("warning", "error");
  await user.type(screen.getByLabelText("Filter the log"), "AS WARN");
  await expectLevels("warning");

  await user.click(button("Copy"));
  expect(backend.copyText).toHaveBeenCalledExactlyOnceWith(
    "1970-01-01T00:00:00.000Z warning Said as warning\n",
  );
  await user.click(button("Errors"));
  screen.getByText("No line matches");
});
