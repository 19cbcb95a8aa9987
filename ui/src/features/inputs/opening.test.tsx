// When the approval dialog opens and closes, and when its buttons take a press.

import { act, fireEvent, screen } from "@testing-library/react";
import { beforeEach, expect, test, vi } from "vitest";
import { closeDialog, openDialog } from "../../state/navigation";
import { useNotices } from "../../state/notices";
import { aSentProperty } from "../../testing/fields";
import { armed, button, draw, feed, pass } from "../../testing/page";
import { aQuestion } from "../../testing/samples";
import { onCommand, sent } from "../../testing/script";
import { InputDialog } from "./InputDialog";

const goOn = aQuestion("go", "Go on?");

beforeEach(() => {
  onCommand("checkAnswer", () => []);
  onCommand("answer", () => null);
});

test("a question waits for another dialog to close", () => {
  openDialog({ type: "server" });
  draw(<InputDialog />);
  feed({ opened: [goOn] });
  expect(screen.queryByRole("dialog")).toBeNull();

  act(closeDialog);
  expect(screen.getByRole("dialog").textContent).toContain("Go on?");
});

test("a question waits while the person types", async () => {
  vi.useFakeTimers();
  draw(
    <>
      <input aria-label="Search" />
      <InputDialog />
    </>,
  );
  const search = screen.getByLabelText("Search");
  search.focus();
  fireEvent.input(search);
  feed({ opened: [goOn] });

  for (let key = 0; key < 5; key++) {
    await pass(2000);
    expect(screen.queryByRole("dialog")).toBeNull();
    fireEvent.input(search);
  }

  await pass(5000);
  expect(screen.getByRole("dialog").textContent).toContain("Go on?");
});

test("the click that raises the window answers nothing", async () => {
  vi.useFakeTimers();
  feed({ opened: [goOn] });
  draw(<InputDialog />);
  await pass(1000);
  expect(button("Approve").getAttribute("aria-disabled")).toBe("false");

  fireEvent(window, new Event("focus"));
  fireEvent.click(button("Approve"));
  await pass(1000);
  fireEvent.click(button("Decline"));
  await pass(0);

  expect(sent("answer")).toMatchObject([{ answer: { type: "decline" } }]);
});

test("questions queue, and one that was put off keeps what was typed", async () => {
  const fields = [aSentProperty("note", { kind: "text", format: null })];
  feed({ opened: [aQuestion("notes", "Any notes?", { fields })] });
  const { user } = draw(<InputDialog />);
  await user.type(screen.getByLabelText("note"), "Half a thought{Escape}");
  expect(screen.queryByRole("dialog")).toBeNull();

  feed({ opened: [{ ...goOn, askedAt: 1 }] });
  expect((await screen.findByRole("dialog")).textContent).toMatch(/2 of 2.*Go on\?/);
  await user.click(button("Previous question"));
  expect(screen.getByLabelText("note")).toHaveProperty("value", "Half a thought");
  await user.click(await armed("Approve"));

  await screen.findByText("Go on?");
  await user.click(await armed("Decline"));
  expect(sent("answer")).toMatchObject([
    { input: "notes", answer: { content: '{"note":"Half a thought"}' } },
    { input: "go", answer: { type: "decline" } },
  ]);
});

test("a question that is answered elsewhere closes, and says so", () => {
  feed({ opened: [aQuestion("shared", "Go on?")] });
  draw(<InputDialog />);
  screen.getByText("Go on?");

  feed({ closed: [{ id: "shared", withdrawn: null }] });

  expect(screen.queryByRole("dialog")).toBeNull();
  expect(useNotices.getState().notices).toMatchObject([
    { text: "The question was answered elsewhere." },
  ]);
});
