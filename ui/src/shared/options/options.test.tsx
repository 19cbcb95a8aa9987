import fc from "fast-check";
import { beforeEach, expect, test } from "vitest";
import { awkwardText, digits, forAll, forAllAsync, jsonValue } from "../../testing/properties";
import { onCommand } from "../../testing/script";
import { sumOfSpan } from "../../testing/spans";
import { isJson } from "../json/outline";
import { filledIn, startOptions, toOptions } from "./options";

beforeEach(() => {
  onCommand("readSpan", ({ text }) => sumOfSpan(text));
});

const span = fc.option(fc.integer({ min: 1, max: Number.MAX_SAFE_INTEGER }));
const header = fc.record({
  name: fc.stringMatching(/^[\w-]+$/),
  value: awkwardText,
  secret: fc.boolean(),
});

test("options that are opened and sent again are unchanged", async () => {
  const options = fc.record({
    limits: fc.record({ timeout: span, deadline: span }),
    headers: fc.array(header),
    context: fc.option(
      fc.oneof(
        digits,
        jsonValue.map((it) => JSON.stringify(it)),
      ),
    ),
  });
  await forAllAsync(options, async (options) =>
    expect(await toOptions(startOptions(options))).toEqual(options),
  );
});

test("a context is blank, JSON, or refused by name", async () => {
  await forAllAsync(awkwardText, async (context) => {
    const read = async () => (await toOptions({ ...startOptions(), context })).context;
    if (context.trim() === "") expect(await read()).toBeNull();
    else if (isJson(context)) expect(JSON.parse((await read()) ?? "")).toEqual(JSON.parse(context));
    else await expect(read()).rejects.toThrow(/^Context: /);
  });
});

test("only rows that are wholly blank are dropped", () => {
  const blank = { name: " ", value: "", secret: true };
  const nameless = { name: "", value: " ", secret: false };
  forAll(fc.array(fc.oneof(header, fc.constantFrom(blank, nameless))), (rows) => {
    expect(filledIn(rows)).toEqual(rows.filter((row) => row !== blank));
  });
});
