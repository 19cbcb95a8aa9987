import { expect, test } from "vitest";
import { platformNamed } from "./platform";

test.each([
  ["MacIntel", "mac"],
  ["Win32", "windows"],
  ["Linux x86_64", "linux"],
  ["", "linux"],
])("a browser on %j runs on %s", (name, platform) => {
  expect(platformNamed(name)).toBe(platform);
});
