import { screen } from "@testing-library/react";
import { expect, test } from "vitest";
import type { Rule } from "../../backend";
import { MINUTE } from "../../shared/text/time";
import { emptyEngineState } from "../../state/engineState";
import { draw, feed } from "../../testing/page";
import { aServer } from "../../testing/samples";
import { onCommand } from "../../testing/script";
import { RulesPane } from "./RulesPane";

const setRules = (...rules: Rule[]) =>
  feed({ servers: [aServer()], library: { ...emptyEngineState.library, rules } });

function show(part: Partial<Rule>) {
  onCommand("listRuleUses", () => ({}));
  onCommand("listPolicies", () => []);
  onCommand("readFields", () => []);
  setRules({
    id: "rule",
    server: "server",
    endpoint: "endpoint",
    tool: "deploy",
    question: { kind: "form", message: "Publish?", schema: "{}" },
    answer: { type: "decline" },
    createdAt: 0,
    expiresAt: null,
    ...part,
  });
  draw(<RulesPane />);
  return screen.getByRole("listitem").textContent;
}

test("a rule names its answer, server and tool, and how long it still lasts", () => {
  expect(show({ expiresAt: Date.now() + 15 * MINUTE })).toMatch(
    /^Publish\?.*DeclineServerreleasesTooldeployLasts1[45]m \d\ds more/,
  );
});

test("a rule for roots lists its folders", () => {
  const shown = show({
    question: { kind: "roots" },
    answer: { type: "share", folders: ["/srv/shop"], save: false },
  });
  expect(shown).toContain("Share 1 folder/srv/shop");
});

test("a rule that has lapsed is no longer listed", () => {
  show({});
  expect(screen.queryByText("No rules")).toBeNull();
  setRules();
  screen.getByText("No rules");
  expect(screen.queryByRole("listitem")).toBeNull();
});
