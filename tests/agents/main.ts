// Takes each agent that was asked for through every scenario. scripts/test-agents runs this.

import assert from "node:assert/strict";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { networkInterfaces, tmpdir } from "node:os";
import { join } from "node:path";
import { suite, test } from "node:test";
import type { Agent } from "./agents/agent.ts";
import { claudeCode } from "./agents/claude-code.ts";
import { codex } from "./agents/codex.ts";
import { gemini } from "./agents/gemini.ts";
import { opencode } from "./agents/opencode.ts";
import { Home } from "./harness/home.ts";
import {
  isAllowedByAPolicy,
  isApprovedAfterAnEdit,
  isDeclinedWithAReason,
  isToldOfAnEditBesideStructuredContent,
} from "./scenarios/approval.ts";
import { reachesItsServers } from "./scenarios/connecting.ts";
import { getsItsFilesBack, worksAloneAfterwards } from "./scenarios/disconnecting.ts";
import { outlivesAKilledHost } from "./scenarios/killed-host.ts";
import { runsTwiceAtOnce } from "./scenarios/two-folders.ts";

const AGENTS = [claudeCode, codex, gemini, opencode];
const SCENARIOS = {
  "once connected, it reaches its three servers under their old names": reachesItsServers,
  "a call is allowed by a policy": isAllowedByAPolicy,
  "a call is approved after an edit": isApprovedAfterAnEdit,
  "an edit is told also when the result is structured": isToldOfAnEditBesideStructuredContent,
  "a call is declined with a reason": isDeclinedWithAReason,
  "a stdio call outlives a killed host": outlivesAKilledHost,
  "two at once keep their own folders and variables": runsTwiceAtOnce,
  "disconnecting restores its files byte for byte": getsItsFilesBack,
  "disconnected after use, it works without Taskwatch": worksAloneAfterwards,
};

assert.deepEqual(Object.keys(networkInterfaces()), ["lo"], "Run this with scripts/test-agents.");

const names = process.argv.slice(2);
for (const agent of AGENTS.filter(({ name }) => !names.length || names.includes(name))) {
  suite(agent.name, () => {
    for (const [title, scenario] of Object.entries(SCENARIOS)) {
      test(title, () => inFreshHome(agent, scenario));
    }
  });
}

async function inFreshHome(agent: Agent, scenario: (home: Home) => Promise<void>) {
  const path = realpathSync(mkdtempSync(join(tmpdir(), `taskwatch-${agent.name}-`)));
  const home = new Home(agent, path);
  try {
    await home.setUp();
    await scenario(home);
  } catch (error) {
    console.error(`The settings and logs of a scenario that failed are kept in ${path}.`);
    throw error;
  } finally {
    await home.close();
  }
  rmSync(path, { recursive: true, maxRetries: 5 });
}
