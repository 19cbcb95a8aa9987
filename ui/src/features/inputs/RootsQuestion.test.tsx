import { screen } from "@testing-library/react";
import { expect, test } from "vitest";
import { armed, button, draw, feed } from "../../testing/page";
import { anInput } from "../../testing/samples";
import { backend, onCommand, sent } from "../../testing/script";
import { RootsQuestion } from "./RootsQuestion";

const OFFER_OF_RULE = { name: /^Answer this way again/ };

function ask(canBeRemembered = true) {
  for (const name of ["answer", "answerAndRemember"] as const) onCommand(name, () => null);
  backend.pickFolder.mockResolvedValue("/srv/shop");
  const input = anInput("roots", 0, { canBeRemembered });
  feed({ opened: [input] });
  return draw(<RootsQuestion input={input} />).user;
}

async function askAndPickForRule() {
  const user = ask();
  await user.click(button("Add folder…"));
  await screen.findByText("/srv/shop");
  await user.click(screen.getByRole("checkbox", OFFER_OF_RULE));
  return user;
}

test("with no folder it can only be refused, which makes no rule unasked", async () => {
  const user = ask();
  const refusal = await armed("Share nothing");
  await user.click(button("Share once"));
  await user.click(button("Save for this server"));
  await user.click(refusal);
  expect(sent("answer")).toMatchObject([{ answer: { type: "decline" } }]);
  expect(sent("answerAndRemember")).toEqual([]);
});

test("folders that are saved for the server need no rule", async () => {
  const user = await askAndPickForRule();
  await user.click(await armed("Save for this server"));
  expect(sent("answer")).toMatchObject([
    { answer: { type: "share", folders: ["/srv/shop"], save: true } },
  ]);
  expect(sent("answerAndRemember")).toEqual([]);
});

test("folders that are shared once can become a rule", async () => {
  const user = await askAndPickForRule();
  await user.click(await armed("Share once"));
  expect(sent("answerAndRemember")).toMatchObject([
    { answer: { type: "share", folders: ["/srv/shop"], save: false } },
  ]);
});

test("a refusal can become a rule, which lasts 15 minutes at first", async () => {
  const user = await askAndPickForRule();
  await user.click(await armed("Share nothing"));
  expect(sent("answerAndRemember")).toMatchObject([
    { answer: { type: "decline" }, span: "fifteen_minutes" },
  ]);
});

test("no rule is offered for a question that none may answer", () => {
  ask(false);
  screen.getByText("Which folders may it read?");
  expect(screen.queryByRole("checkbox", OFFER_OF_RULE)).toBeNull();
});
