import fc from "fast-check";
import { expect, test } from "vitest";
import { forAll, textOf } from "../../testing/properties";
import { startOAuth, toOAuth } from "./oauth";

test("a callback port is blank, a port, or refused by name", () => {
  const typed = fc.oneof(fc.nat(99_999).map(String), textOf(..."-+.ex 19"));
  forAll(typed, (callbackPort) => {
    const read = () => toOAuth({ ...startOAuth(), callbackPort }).callbackPort;
    const port = Number(callbackPort);
    if (callbackPort.trim() === "") expect(read()).toBeNull();
    else if (/^ *\d+ *$/.test(callbackPort) && port < 2 ** 16) expect(read()).toBe(port || null);
    else expect(read).toThrow(/^Callback port: /);
  });
});
