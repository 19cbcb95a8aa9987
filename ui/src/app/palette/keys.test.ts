import fc from "fast-check";
import { expect, test } from "vitest";
import { forAll } from "../../testing/properties";
import { IS_MAC, keysOf } from "./keys";

const [COMMAND, OTHER] = IS_MAC
  ? (["metaKey", "ctrlKey"] as const)
  : (["ctrlKey", "metaKey"] as const);
const command = { ctrlKey: false, metaKey: false, altKey: false, shiftKey: false, [COMMAND]: true };
const letter = fc.constantFrom(..."ABCDEFGHIJKLMNOPQRSTUVWXYZ");

test("a Latin letter goes by what it types, and any other by its place", () => {
  forAll(fc.tuple(letter, letter, fc.constantFrom(..."лжßאκ")), ([typed, place, foreign]) => {
    const code = `Key${place}`;
    for (const key of [typed, typed.toLowerCase()]) {
      expect(keysOf({ ...command, key, code })).toBe(`Ctrl+${typed}`);
    }
    expect(keysOf({ ...command, key: foreign, code })).toBe(`Ctrl+${place}`);
  });
});

test("a digit goes by its place, whatever it types", () => {
  forAll(fc.tuple(fc.nat(9), fc.constantFrom(..."&é\"'1ě")), ([digit, key]) => {
    expect(keysOf({ ...command, key, code: `Digit${digit}` })).toBe(`Ctrl+${digit}`);
  });
});

test("a press is a command only with the command key and no other modifier", () => {
  const held = fc.boolean();
  const modifiers = fc.record({ ctrlKey: held, metaKey: held, altKey: held, shiftKey: held });
  forAll(fc.tuple(letter, modifiers), ([key, modifiers]) => {
    const isAlone =
      modifiers[COMMAND] && !modifiers[OTHER] && !modifiers.altKey && !modifiers.shiftKey;
    expect(keysOf({ ...modifiers, key, code: `Key${key}` }).startsWith("Ctrl+")).toBe(isAlone);
  });
});

const plain = { ctrlKey: false, metaKey: false, altKey: false, shiftKey: false };

test.each([
  [{ ...command, key: "k", code: "KeyK" }, "Ctrl+K"],
  [{ ...command, key: "k", code: "KeyV" }, "Ctrl+K"],
  [{ ...command, key: "л", code: "KeyK" }, "Ctrl+K"],
  [{ ...command, key: "&", code: "Digit1" }, "Ctrl+1"],
  [{ ...command, key: "I", code: "KeyI", shiftKey: true }, ""],
  [{ ...plain, key: "?", code: "Slash", shiftKey: true }, "?"],
  [{ ...plain, key: "/", code: "KeyQ", ctrlKey: true, altKey: true }, "/"],
  [{ ...plain, key: "/", code: "Slash", altKey: true }, ""],
])("a press is named the same on every layout (%#)", (press, keys) => {
  expect(keysOf(press)).toBe(keys);
});
