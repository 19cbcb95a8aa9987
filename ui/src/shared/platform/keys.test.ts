import fc from "fast-check";
import { expect, test } from "vitest";
import { forAll } from "../../testing/properties";
import { ariaKeys, isMenuClick, keysOf, showKeys } from "./keys";
import { PLATFORM } from "./platform";

const [COMMAND, OTHER] =
  PLATFORM === "mac" ? (["metaKey", "ctrlKey"] as const) : (["ctrlKey", "metaKey"] as const);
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

test.each([
  ["mac", { metaKey: true }, "Ctrl+K"],
  ["mac", { ctrlKey: true }, ""],
  ["mac", { ctrlKey: true, altKey: true }, ""],
  ["windows", { ctrlKey: true }, "Ctrl+K"],
  ["windows", { metaKey: true }, ""],
] as const)("on %s, K with %j is %j", (platform, held, keys) => {
  expect(keysOf({ ...plain, ...held, key: "k", code: "KeyK" }, platform)).toBe(keys);
});

test("the key that a Mac labels delete is Delete there, and only there", () => {
  const press = { ...plain, key: "Backspace", code: "Backspace" };
  expect(keysOf(press, "mac")).toBe("Delete");
  expect(keysOf(press, "linux")).toBe("Backspace");
});

test.each([
  ["Ctrl+K", "⌘K"],
  ["Shift+F10", "⇧F10"],
  ["Delete", "⌫"],
  ["/", "/"],
])("%s is shown as %s on a Mac, and as it is elsewhere", (keys, onMac) => {
  expect(showKeys(keys, "mac")).toBe(onMac);
  expect(showKeys(keys, "windows")).toBe(keys);
});

test("a screen reader is told the platform's own command key", () => {
  expect(ariaKeys("Ctrl+R", "mac")).toBe("Meta+R");
  expect(ariaKeys("Ctrl+R", "linux")).toBe("Control+R");
});

test("a click with Ctrl asks for a menu only on a Mac", () => {
  expect(isMenuClick({ ctrlKey: true }, "mac")).toBe(true);
  expect(isMenuClick({ ctrlKey: false }, "mac")).toBe(false);
  expect(isMenuClick({ ctrlKey: true }, "windows")).toBe(false);
});
