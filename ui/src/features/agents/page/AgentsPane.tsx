// The coding agents on this machine: whether each is connected, and what it is doing.

import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { type AgentSetup, execute, pickFolder } from "../../../backend";
import { Empty } from "../../../shared/components/Empty";
import { ErrorNote } from "../../../shared/components/ErrorNote";
import { useAction } from "../../../shared/hooks/useAction";
import { clip } from "../../../shared/text/text";
import { useAgentSetups } from "../../../state/agents";
import { Activity } from "./Activity";
import { AgentCard } from "./AgentCard";
import "./page.css";

/** The feed does not tell when an agent comes or goes. */
const ACTIVITY_INTERVAL = 2000;

export function AgentsPane() {
  const [project, setProject] = useState<string | null>(null);
  const { error, perform } = useAction();
  const found = useAgentSetups(project);
  const { data: activities = [] } = useQuery({
    queryKey: ["agentActivity"],
    queryFn: () => execute({ type: "listAgentActivity" }),
    refetchInterval: ACTIVITY_INTERVAL,
  });
  const setups = found.data ?? [];
  const cardOf = (agent: string | null) => setups.find((setup) => setup.files.agent === agent);
  const activitiesOf = (setup?: AgentSetup) =>
    activities.filter((it) => cardOf(it.agent) === setup);
  const others = activitiesOf(undefined);
  const isProjectEmpty =
    project !== null &&
    !found.isPlaceholderData &&
    setups.every((it) => it.files.project !== project);

  return (
    <>
      <header className="agent-cards">
        <h1>Agents</h1>
        <button
          type="button"
          onClick={() => perform(async () => setProject((await pickFolder(project)) ?? project))}
        >
          Look in a project…
        </button>
      </header>
      <p className="dim agent-cards">
        A connected agent reaches its servers through Taskwatch, under the same names. Its calls
        show as runs, and can wait for your approval.
      </p>
      <ErrorNote error={error ?? found.error} />
      {isProjectEmpty && <p role="status">No agent keeps servers in {project}.</p>}
      {found.isSuccess && setups.length + others.length === 0 && (
        <Empty title="No agent was found">
          Taskwatch looks for the settings of Claude Code, Claude Desktop, Codex, Cursor, Gemini
          CLI, opencode and VS Code. For another, use a server's Approval tab.
        </Empty>
      )}
      <ul className="stack agent-cards">
        {setups.map((setup) => (
          <AgentCard
            key={JSON.stringify(setup.files)}
            setup={setup}
            activities={activitiesOf(setup)}
          />
        ))}
        {others.map((activity) => (
          <li key={activity.client} className="agent-card stack">
            <h2>{clip(activity.client || "An agent with no name", 100)}</h2>
            <Activity activities={[activity]} />
          </li>
        ))}
      </ul>
    </>
  );
}
