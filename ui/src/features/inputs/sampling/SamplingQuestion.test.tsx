import { act, screen } from "@testing-library/react";
import { expect, test } from "vitest";
import type { Draft } from "../../../backend";
import { emptyEngineState } from "../../../state/engineState";
import { showInput } from "../../../state/questions";
import { armed, button, draw, feed } from "../../../testing/page";
import { anInput } from "../../../testing/samples";
import { onCommand, refuse, sent } from "../../../testing/script";
import { InputDialog } from "../InputDialog";

const CUT_SHORT: Draft = { text: "A shade of", model: "tiny", cutShort: true };

/** The model's reply is for the test to give. */
function ask() {
  let finish = (_reply: Draft | Promise<Draft>) => {};
  onCommand(
    "draftReply",
    () =>
      new Promise((resolve) => {
        finish = resolve;
      }),
  );
  onCommand("answer", () => null);
  const { library } = emptyEngineState;
  const model = { url: "http://localhost/v1", model: "tiny", key: null };
  const turns = [{ role: "user", text: "Name a colour" }];
  feed({
    library: { ...library, preferences: { ...library.preferences, model } },
    opened: [anInput("colour", 0, { question: { kind: "sampling", system: null, turns } })],
  });
  const reply = (draft: Draft | Promise<Draft>) => act(async () => finish(draft));
  return { ...draw(<InputDialog />), reply };
}

test("a draft arrives while the question is put off, and keeps what was typed", async () => {
  const { user, reply } = ask();
  await user.type(screen.getByLabelText("Your reply"), "My own words");
  await armed("Send reply");
  await user.click(button("Draft"));
  expect(button("Send reply").getAttribute("aria-disabled")).toBe("true");

  await user.click(button(/^Later/));
  expect(screen.queryByRole("dialog")).toBeNull();
  await reply(CUT_SHORT);
  act(() => showInput("colour"));

  screen.getByText("It was cut short at the token limit.");
  expect(screen.getByLabelText("Your reply")).toHaveProperty("value", "A shade of");
  await user.click(button("Previous version"));
  await user.click(await armed("Send reply"));
  expect(sent("answer")).toMatchObject([
    { answer: { type: "reply", text: "My own words", model: null, cutShort: false } },
  ]);
});

test("a draft that was cut short is sent as such", async () => {
  const { user, reply } = ask();
  await user.click(button("Draft"));
  await reply(CUT_SHORT);
  await user.click(await armed("Send reply"));
  expect(sent("answer")).toMatchObject([{ answer: { type: "reply", ...CUT_SHORT } }]);
});

test("a draft that is stopped is no error, and can be asked for again", async () => {
  const { user, reply } = ask();
  onCommand("stopDraft", () => null);
  await user.click(button("Draft"));
  await user.click(button("Stop"));
  expect(sent("stopDraft")).toMatchObject([{ input: "colour" }]);

  await reply(refuse("The draft was stopped.", "conflict"));

  await screen.findByRole("button", { name: "Draft" });
  expect(screen.queryByRole("alert")).toBeNull();
});
