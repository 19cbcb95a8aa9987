import { expect, test } from "vitest";
import { importViolations } from "./imports";

// Vite leaves this file out, and with it the samples below.
const files = import.meta.glob<string>("/src/**/*.{ts,tsx}", {
  query: "?raw",
  import: "default",
  eager: true,
});
const sources = Object.fromEntries(
  Object.entries(files).map(([path, text]) => [path.replace("/src/", ""), text]),
);

test("the page's imports point one way, and no folders form a cycle", () => {
  expect(Object.keys(sources)).toContain("app/App.tsx");
  expect(importViolations(sources)).toEqual([]);
});

test.each([
  ["features/runs/a.ts", 'import { A } from "../inputs/InputDialog";', "must not know another"],
  ["features/runs/a.ts", 'import type {\n  A,\n} from "../../app/App";', "must not know app"],
  ["features/runs/a.ts", 'import "../rules/rules.css";', "must not know another"],
  ["shared/json/a.ts", 'export * from "../../features/rules/words";', "must not know features"],
  ["state/a.ts", 'await import("../shared/text/time");', "must not know shared"],
  ["state/a.ts", 'new URL("../shared/json/worker.ts", import.meta.url)', "must not know shared"],
  ["backend/a.ts", 'import { a } from "../state/engine";', "must not know state"],
  ["app/a.ts", 'import { aRun } from "../testing/samples";', "for tests only"],
  ["misc/a.ts", 'import { execute } from "../backend";', "belongs in one of"],
  ["shared/text/a.ts", 'import { A } from "../results/ResultView";', "A cycle: "],
  ["app/panes/a.ts", 'import { App } from "../App";', "A cycle: "],
])("%s may not say %j", (file, text, reason) => {
  expect(importViolations({ ...sources, [file]: text })).toContainEqual(
    expect.stringContaining(reason),
  );
});
