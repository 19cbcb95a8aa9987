import { act, screen, waitFor, within } from "@testing-library/react";
import { expect, test, vi } from "vitest";
import type { FieldShape, InputView } from "../../backend";
import { useNotices } from "../../state/notices";
import { aSentField } from "../../testing/fields";
import { armed, draw, feed } from "../../testing/page";
import { anInput, aRun } from "../../testing/samples";
import { backend, onCommand, refuse, sent } from "../../testing/script";
import { InputDialog } from "./InputDialog";

function aForm(id: string, message: string, type: "boolean" | "integer" = "boolean"): InputView {
  const shape: FieldShape =
    type === "boolean" ? { kind: "boolean" } : { kind: "number", whole: true };
  const fields = [{ name: "it", required: true, field: aSentField(shape) }];
  return anInput(id, 0, {
    question: { kind: "form", message, schema: "{}" },
    fields,
    canBeRemembered: true,
  });
}

function ask(...opened: InputView[]) {
  onCommand("answer", () => null);
  feed({ runs: [aRun({ state: "needs_input" })], opened });
  return draw(<InputDialog />);
}

test("a click that comes as the question opens answers nothing", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  ask(aForm("go", "Deploy?"));
  const yes = screen.getByRole("button", { name: "Yes" });
  await act(async () => yes.click());
  expect(sent("answer")).toEqual([]);

  act(() => void vi.advanceTimersByTime(1000));
  await act(async () => yes.click());
  expect(sent("answer")).toMatchObject([
    { input: "go", answer: { type: "accept", content: '{"it":true}' } },
  ]);
});

test("a form that the engine faults stays open, and goes once it is mended", async () => {
  const problem = { pointer: "/it", message: "Enter a whole number of at most 5." };
  onCommand("checkAnswer", ({ content }) => (content === '{"it":5}' ? [] : [problem]));
  const { user } = ask(aForm("count", "How many?", "integer"));
  const approve = await armed("Approve");
  await user.type(screen.getByRole("textbox"), "55");
  await user.click(approve);
  await screen.findByText(problem.message);
  expect(sent("answer")).toEqual([]);

  await user.type(screen.getByRole("textbox"), "{Backspace}");
  await user.click(await armed("Approve"));
  await waitFor(() => expect(screen.queryByRole("dialog")).toBeNull());
  expect(sent("answer")).toMatchObject([{ answer: { content: '{"it":5}' } }]);
});

test("what was typed is still there after a look at another question", async () => {
  onCommand("checkAnswer", () => []);
  const { user } = ask(aForm("count", "How many?", "integer"), aForm("go", "Deploy?"));
  await user.type(screen.getByRole("textbox"), "12");
  await user.click(screen.getByRole("button", { name: "Next question" }));
  expect(screen.queryByText("How many?")).toBeNull();
  await user.click(screen.getByRole("button", { name: "Previous question" }));
  expect(screen.getByRole("textbox")).toHaveProperty("value", "12");
});

test("a withdrawn question says why, and no other takes its place", () => {
  ask(aForm("staging", "Deploy to staging?"), aForm("production", "Deploy to production?"));
  expect(screen.getByText("Deploy to staging?")).toBeTruthy();
  feed({ closed: [{ id: "staging", withdrawn: "The run was cancelled." }] });
  expect(screen.queryByRole("dialog")).toBeNull();
  expect(useNotices.getState().notices).toMatchObject([
    { text: "The question was withdrawn. The run was cancelled." },
  ]);
});

test("an answer that is refused leaves the question open, with the reason", async () => {
  const { user } = ask(aForm("go", "Deploy?"));
  onCommand("answer", () => refuse("The disk is full.", "storage"));
  await user.click(await armed("No"));
  await within(screen.getByRole("dialog")).findByText("The disk is full.");
  expect(sent("answer")).toHaveLength(1);
});

test("an answer becomes a rule only if that is ticked, and a cancel never does", async () => {
  onCommand("answerAndRemember", () => null);
  const { user } = ask(aForm("first", "Deploy?"), aForm("second", "Really?"));
  for (const name of ["Cancel request", "Yes"]) {
    const button = await armed(name);
    await user.click(screen.getByRole("checkbox", { name: /^Answer this way again/ }));
    await user.click(button);
    await waitFor(() => expect(button.isConnected).toBe(false));
  }
  expect(sent("answer")).toMatchObject([{ input: "first", answer: { type: "cancel" } }]);
  expect(sent("answerAndRemember")).toMatchObject([{ input: "second", span: "fifteen_minutes" }]);
});

test("an address is opened only on a click, and its risks are named", async () => {
  const host = "xn--bnk-qla.example";
  const address = { url: `http://${host}/pay`, host, punycode: true, insecure: true };
  const { user } = ask(
    anInput("pay", 0, { question: { kind: "url", message: "Pay", ...address } }),
  );
  expect(screen.getByRole("dialog").textContent).toMatch(/may imitate another name.*plain HTTP/);
  expect(screen.queryByRole("checkbox")).toBeNull();
  const open = await armed("Open in browser");
  expect(backend.openInputUrl).not.toHaveBeenCalled();
  await user.click(open);
  expect(backend.openInputUrl).toHaveBeenCalledExactlyOnceWith("pay");
  expect(sent("answer")).toEqual([]);
});

test("an agent's call shows every digit and hidden character, and a decline carries its reason", async () => {
  const call = {
    kind: "call",
    tool: "wipe",
    arguments: '{"id":9007199254740993,"to":"a\u202eb"}',
  } as const;
  const { user } = ask(anInput("held", 0, { question: call }));
  expect(screen.getByRole("dialog").textContent).toMatch(/9007199254740993.*a\\u202eb/s);
  const decline = await armed("Decline");
  await user.type(screen.getByLabelText("Reason, if you decline"), "Not today");
  await user.click(decline);
  expect(sent("answer")).toMatchObject([{ answer: { type: "refuse", reason: "Not today" } }]);
});
