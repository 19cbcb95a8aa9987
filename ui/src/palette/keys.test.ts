import { expect, test } from "vitest";
import { IS_MAC, keysOf } from "./keys";

const plain = { ctrlKey: false, metaKey: false, altKey: false, shiftKey: false };
const command = { ...plain, [IS_MAC ? "metaKey" : "ctrlKey"]: true };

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
