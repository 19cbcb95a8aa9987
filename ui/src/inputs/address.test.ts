import { expect, test } from "vitest";
import { splitAtHost } from "./address";

test.each([
  ["https://example.com:8443/a@b", "example.com", "https://", ":8443/a@b"],
  ["https://example.com@example.com/", "example.com", "https://example.com@", "/"],
  ["https://bank.example:x@other.example/", "other.example", "https://bank.example:x@", "/"],
  ["http://[::1]/", "[::1]", "http://", "/"],
])("the host of %s is stressed where it stands", (url, host, before, after) => {
  expect(splitAtHost(url, host)).toEqual([before, after]);
});
