import { fireEvent, screen } from "@testing-library/react";
import { expect, test } from "vitest";
import { PLATFORM } from "../../../shared/platform/platform";
import { ANY_RUN } from "../../../shared/runs/filter";
import { useNavigation } from "../../../state/navigation";
import { draw } from "../../../testing/page";
import { aRun } from "../../../testing/samples";
import { useSelection } from "./useSelection";

const ROWS = ["a", "b"].map((id) => ({ key: id, run: aRun({ id }) }));

function List() {
  const { handlers } = useSelection(ROWS, ANY_RUN, () => {});
  return <div role="listbox" tabIndex={0} {...handlers} />;
}

test.each([
  ["a Latin layout", "a"],
  ["Caps Lock", "A"],
  ["a Cyrillic layout", "ф"],
])("all runs are selected by key with %s", (_, key) => {
  draw(<List />);
  const command = PLATFORM === "mac" ? { metaKey: true } : { ctrlKey: true };

  fireEvent.keyDown(screen.getByRole("listbox"), { ...command, key, code: "KeyA" });

  expect(useNavigation.getState().several.map((run) => run.id)).toEqual(["a", "b"]);
});
