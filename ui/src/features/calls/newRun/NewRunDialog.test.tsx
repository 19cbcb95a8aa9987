import { act, screen, waitFor } from "@testing-library/react";
import { expect, test } from "vitest";
import type { FieldShape, Property } from "../../../backend";
import type { RunToRepeat } from "../../../state/navigation";
import { aSentField, aSentProperty } from "../../../testing/fields";
import { button, draw, feed } from "../../../testing/page";
import { aDetail, aRun, aServer, aSettledRun } from "../../../testing/samples";
import { onCommand, sent } from "../../../testing/script";
import { NewRunDialog } from "./NewRunDialog";

const TEXT: FieldShape = { kind: "text", format: null };
const INTEGER: FieldShape = { kind: "number", whole: true };
const NULLABLE = { nullable: true, default: "null" };

const group = (...properties: Property[]): FieldShape => ({ kind: "group", properties });
const list = (item: FieldShape): FieldShape => ({ kind: "list", item: aSentField(item) });

async function open(fields: Property[], again?: RunToRepeat) {
  const tool = {
    name: "deploy",
    title: null,
    description: null,
    readOnly: false,
    destructive: false,
  };
  onCommand("listTools", () => [
    { ...tool, inputSchema: "{}", outputSchema: null, declaration: "{}", fields },
  ]);
  onCommand("listLastArguments", () => []);
  onCommand("listKnownTools", () => []);
  onCommand("checkArguments", () => []);
  onCommand("readSpan", () => null);
  onCommand("startRun", ({ run }) => aRun({ id: run.id }));
  feed({ servers: [aServer()] });
  const { user } = draw(<NewRunDialog again={again} />);
  await screen.findByRole("button", { name: "Start run" });
  return user;
}

/** Gives the arguments that were sent. */
async function start(): Promise<unknown> {
  await act(async () => button("Start run").click());
  await waitFor(() => expect(sent("startRun")).toHaveLength(1));
  return JSON.parse(sent("startRun")[0]?.run.arguments ?? "");
}

test("text that may be null sends what was typed", async () => {
  const user = await open(["note", "other"].map((name) => aSentProperty(name, TEXT, NULLABLE)));
  await user.type(screen.getByLabelText("note"), "null");
  expect(await start()).toEqual({ note: "null" });
});

test("a blank required text is sent, and unset, empty and null differ", async () => {
  const user = await open([
    aSentProperty("name", TEXT, { required: true }),
    aSentProperty("unset", TEXT, NULLABLE),
    aSentProperty("empty", TEXT),
    aSentProperty("none", TEXT, NULLABLE),
  ]);
  await user.click(button("Send empty (empty)"));
  await user.click(button("Send null (none)"));
  expect(await start()).toEqual({ name: "", empty: "", none: null });
});

test("a cleared number and an untouched list are left out", async () => {
  const user = await open([
    aSentProperty("limit", { kind: "number", whole: false }),
    aSentProperty("tags", list(TEXT)),
    aSentProperty("labels", list(TEXT)),
  ]);
  const limit = screen.getByLabelText("limit");
  await user.type(limit, ".5");
  expect(limit).toHaveProperty("value", "0.5");
  await user.clear(limit);
  await user.click(button("Send empty (labels)"));
  expect(await start()).toEqual({ labels: [] });
});

test("an object that holds objects is a nested form with add and remove", async () => {
  const line = group(
    aSentProperty("sku", TEXT, { required: true }),
    aSentProperty("count", INTEGER),
  );
  const user = await open([
    aSentProperty("order", group(aSentProperty("lines", list(line))), { required: true }),
  ]);
  const sku = () => screen.getByLabelText("sku required");

  await user.click(button("Add to lines"));
  await user.type(sku(), "dropped");
  await user.click(button("Add to lines"));
  await user.click(button("Remove lines 1"));
  expect(sku()).toHaveProperty("value", "");
  await user.type(sku(), "A-1");
  await user.type(screen.getByLabelText("count"), "2");
  await user.click(button("Add to lines"));

  expect(await start()).toEqual({ order: { lines: [{ sku: "A-1", count: 2 }, { sku: "" }] } });
});

test("optional objects open one level at a time, down to one that is written as JSON", async () => {
  const node = (child: FieldShape) =>
    group(aSentProperty("label", TEXT), aSentProperty("child", child));
  const tree = node(node({ kind: "json", firstType: "object" }));
  const user = await open([aSentProperty("to", INTEGER), aSentProperty("tree", tree)]);

  await user.type(screen.getByLabelText("to"), "9");
  await user.click(button("Set tree"));
  await user.type(screen.getByLabelText("label"), "top");
  await user.click(button("Set child"));
  await user.click(screen.getByLabelText("child JSON"));
  await user.paste('{"label": "deep"}');

  expect(await start()).toEqual({
    to: 9,
    tree: { label: "top", child: { child: { label: "deep" } } },
  });
});

test("a double click starts one run", async () => {
  await open([]);
  await act(async () => {
    button("Start run").click();
    button("Start run").click();
  });
  await waitFor(() => expect(button("Start run").getAttribute("aria-disabled")).toBe("false"));
  expect(new Set(sent("startRun").map(({ run }) => run.id)).size).toBe(1);
});

test("a call that is made again says why it needs a look", async () => {
  const risk = "The earlier run may have taken effect.";
  await open([], { ...aDetail(aSettledRun({}, { state: "lost" })), risk });
  expect(screen.getByRole("dialog", { name: "Run again" }).textContent).toContain(risk);
  expect(sent("startRun")).toEqual([]);
});
