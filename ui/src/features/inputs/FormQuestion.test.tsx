import { screen, waitFor } from "@testing-library/react";
import { expect, test } from "vitest";
import type { Choice, Property } from "../../backend";
import { aSentProperty } from "../../testing/fields";
import { armed, choose, draw, feed } from "../../testing/page";
import { aQuestion } from "../../testing/samples";
import { onCommand, sent } from "../../testing/script";
import { InputDialog } from "./InputDialog";

function ask(...fields: Property[]) {
  onCommand("answer", () => null);
  feed({ opened: [aQuestion("form", "Fill this in", { fields })] });
  return draw(<InputDialog />);
}

async function expectAccepted(values: object) {
  const answer = { type: "accept", content: JSON.stringify(values) };
  await waitFor(() => expect(sent("answer")).toMatchObject([{ answer }]));
}

const option = (value: string, title: string | null = null): Choice => ({
  value: `"${value}"`,
  title,
});

test("a choice shows its title, or else its value, and sends its value", async () => {
  const regions = [option("eu", "Europe"), option("as", "Asia")];
  onCommand("checkAnswer", () => []);
  const { user } = ask(
    aSentProperty("plain", { kind: "choice", options: [option("red"), option("green")] }),
    aSentProperty("titled", { kind: "choice", options: regions }),
    aSentProperty("several", { kind: "choices", options: [option("tea"), option("milk")] }),
    aSentProperty("regions", { kind: "choices", options: regions }),
  );

  await choose(user, "plain", "green");
  await choose(user, "titled", "Asia");
  await user.click(screen.getByRole("checkbox", { name: "milk" }));
  await user.click(screen.getByRole("checkbox", { name: "Europe" }));
  await user.click(await armed("Approve"));

  await expectAccepted({ plain: "green", titled: "as", several: ["milk"], regions: ["eu"] });
});

test("texts start with their defaults, which are checked before they are sent", async () => {
  const mended = { code: "abc", day: "2026-02-28", mail: "me@example.com" };
  const problems = [
    { pointer: "/code", message: "Enter at least 3 characters." },
    { pointer: "/day", message: "Enter a date." },
  ];
  onCommand("checkAnswer", ({ content }) => (content === JSON.stringify(mended) ? [] : problems));
  const { user } = ask(
    aSentProperty("code", { kind: "text", format: null }, { default: '"ab"' }),
    aSentProperty("day", { kind: "text", format: "date" }, { default: '"2026-02-30"' }),
    aSentProperty("mail", { kind: "text", format: "email" }, { default: '"me@example.com"' }),
  );
  expect(screen.getByLabelText("code")).toHaveProperty("value", "ab");

  await user.click(await armed("Approve"));
  for (const { message } of problems) await screen.findByRole("textbox", { description: message });
  expect(sent("answer")).toEqual([]);

  await user.type(screen.getByLabelText("code"), "c");
  await user.type(screen.getByLabelText("day"), "{Backspace}{Backspace}28");
  await user.click(await armed("Approve"));
  await expectAccepted(mended);
});
