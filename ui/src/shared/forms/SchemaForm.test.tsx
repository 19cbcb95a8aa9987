import { screen } from "@testing-library/react";
import { useState } from "react";
import { expect, test } from "vitest";
import type { FieldProblem } from "../../backend";
import { aField, optional, required } from "../../testing/fields";
import { draw } from "../../testing/page";
import { parseJson, writeJson } from "../json/values";
import { finish, type GroupDraft, startGroup } from "./draft";
import type { Property } from "./fields";
import { SchemaForm } from "./SchemaForm";

type Props = {
  properties: Property[];
  start?: GroupDraft;
  problems?: FieldProblem[];
  attempted?: boolean;
};

function Form({ properties, start, problems = [], attempted = false }: Props) {
  const [draft, setDraft] = useState(() => start ?? startGroup(properties));
  return (
    <>
      <SchemaForm {...{ properties, draft, problems, attempted }} onChange={setDraft} />
      <output>{writeJson(finish(properties, draft).value)}</output>
    </>
  );
}

const json = () => screen.getByRole("status").textContent;
const button = (name: string) => screen.getByRole("button", { name });

test("a 64-bit number is sent as it was typed", async () => {
  const { user } = draw(<Form properties={[required("id", { kind: "number", whole: true })]} />);
  await user.type(screen.getByLabelText("id required"), "9007199254740993");
  expect(json()).toBe('{"id":9007199254740993}');
});

test("a choice is made by its title and sent as its value", async () => {
  const options = [
    { value: "eu", title: "Europe" },
    { value: parseJson("7"), title: "Asia" },
  ];
  const { user } = draw(
    <Form
      properties={[
        optional("home", { kind: "choice", options }),
        optional("also", { kind: "choices", options }),
      ]}
    />,
  );
  await user.click(screen.getByRole("combobox", { name: "home" }));
  await user.click(await screen.findByRole("option", { name: "Asia" }));
  await user.click(screen.getByRole("checkbox", { name: "Europe" }));
  expect(json()).toBe('{"home":7,"also":["eu"]}');
});

test("an optional text can be left out, sent empty or sent as null", async () => {
  const { user } = draw(<Form properties={[optional("note", { kind: "text", nullable: true })]} />);
  expect(json()).toBe("{}");
  await user.click(button("Send empty (note)"));
  expect(json()).toBe('{"note":""}');
  await user.click(button("Send null (note)"));
  expect(json()).toBe('{"note":null}');
  await user.click(button("Leave out (note)"));
  expect(json()).toBe("{}");
});

test("removing an item of a list keeps what was typed into the others", async () => {
  const { user } = draw(
    <Form properties={[optional("tags", { kind: "list", item: aField({ kind: "text" }) })]} />,
  );
  for (const [index, tag] of ["red", "blue"].entries()) {
    await user.click(button("Add to tags"));
    await user.type(screen.getByLabelText(`tags ${index + 1}`), tag);
  }
  await user.click(button("Remove tags 1"));
  expect(json()).toBe('{"tags":["blue"]}');
  expect(screen.getByLabelText("tags 1")).toHaveProperty("value", "blue");
});

test("a field that was left alone is faulted only after an attempt to send", () => {
  const properties = [required("count", { kind: "number", whole: true })];
  const problems = [{ pointer: "/count", message: "This is required." }];
  const { rerender } = draw(<Form {...{ properties, problems }} />);
  expect(screen.queryByRole("alert")).toBeNull();
  rerender(<Form {...{ properties, problems }} attempted />);
  const field = screen.getByRole("textbox", { description: "This is required." });
  expect(field.getAttribute("aria-invalid")).toBe("true");
});

test("an earlier value that its control cannot show is shown as JSON, and kept", () => {
  const properties = [optional("count", { kind: "number", whole: true })];
  draw(<Form properties={properties} start={{ count: "12", gone: true }} />);
  expect(screen.getByLabelText("count JSON")).toHaveProperty("value", '"12"');
  expect(screen.getByText("Also sent: gone")).toBeTruthy();
  expect(json()).toBe('{"count":"12","gone":true}');
});

test("a problem that was found while its field was empty does not show once it is filled", async () => {
  const properties = [required("id", { kind: "number", whole: true })];
  const { user, rerender } = draw(
    <Form properties={properties} problems={[{ pointer: "/id", message: "Is required." }]} />,
  );
  await user.type(screen.getByLabelText("id required"), "7");
  expect(screen.queryByRole("alert")).toBeNull();

  rerender(<Form properties={properties} problems={[{ pointer: "/id", message: "Too small." }]} />);
  expect(screen.getByRole("alert").textContent).toBe("Too small.");
});
