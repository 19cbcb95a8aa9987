import { beforeEach, expect, test } from "vitest";
import { useEngine } from "../state/engine";
import { applyUpdate } from "../state/engineState";
import { openDialog, useNavigation } from "../state/navigation";
import { useNotices } from "../state/notices";
import { noteClosedInputs, showInput, showNextInput, useQueue } from "../state/questions";
import { anInput, anUpdate } from "../testing/samples";
import { takePageRequest } from "./pageRequests";

beforeEach(() => {
  useEngine.setState(useEngine.getInitialState());
  useQueue.setState(useQueue.getInitialState());
  useNavigation.setState(useNavigation.getInitialState());
  useNotices.setState(useNotices.getInitialState());
});

function arrive(number: number, ...ids: string[]) {
  const update = anUpdate(number, { opened: ids.map((id) => anInput(id)) });
  useEngine.setState((engine) => applyUpdate(engine, update));
}

/** What is on screen once the dialog has had its chance to open by itself. */
function onScreen() {
  showNextInput();
  return useQueue.getState().shown;
}

test("a click that opened the window shows its question, and not the oldest", () => {
  takePageRequest({ type: "showQuestion", input: "staging", run: "run" });
  arrive(0, "production", "staging");
  expect(onScreen()).toBe("staging");
});

test("a click on a question that has closed says so, and shows no other", () => {
  takePageRequest({ type: "showQuestion", input: "staging", run: "run" });
  arrive(0, "production");
  expect(onScreen()).toBeNull();
  expect(useNavigation.getState().run).toBe("run");
  expect(useNotices.getState().notices).toMatchObject([
    { text: expect.stringContaining("already been answered") },
  ]);
});

test("a click on a run closes every dialog, until a new question comes", () => {
  arrive(0, "production");
  showInput("production");
  openDialog({ type: "settings" });
  takePageRequest({ type: "showRun", run: "failed" });
  expect(onScreen()).toBeNull();
  expect(useNavigation.getState()).toMatchObject({ run: "failed", dialog: null });
  arrive(1, "staging");
  expect(onScreen()).toBe("staging");
});

test("a click on a question leaves the dialog beneath it open", () => {
  arrive(0, "production", "staging");
  openDialog({ type: "server" });
  takePageRequest({ type: "showQuestion", input: "staging", run: null });
  expect(onScreen()).toBe("staging");
  expect(useNavigation.getState().dialog).toEqual({ type: "server" });
});

test("no question takes the place of one that is withdrawn", () => {
  arrive(0, "staging", "production");
  expect(onScreen()).toBe("staging");
  const closed = [{ id: "staging", withdrawn: "The run was cancelled." }];
  useEngine.setState((engine) => applyUpdate(engine, anUpdate(1, { closed })));
  noteClosedInputs(closed);
  expect(onScreen()).toBeNull();
});
