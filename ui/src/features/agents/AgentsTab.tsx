// The part of a server's page about coding agents: how to connect one, and what it may call.

import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { proxyLaunch, type ServerView, type Tool } from "../../backend";
import { Callout } from "../../shared/components/Callout";
import { ErrorNote } from "../../shared/components/ErrorNote";
import { Segmented } from "../../shared/components/Segmented";
import { copy } from "../../state/clipboard";
import { Policy } from "./Policy";
import { CLIENTS, type Client, snippetFor } from "./snippets";
import "./agents.css";

export function AgentsTab({ server, tools }: { server: ServerView; tools: Tool[] }) {
  return (
    <>
      <Connect server={server.settings.name} />
      <Policy server={server} tools={tools} />
    </>
  );
}

function Connect({ server }: { server: string }) {
  const [client, setClient] = useState<Client>("claude");
  const launch = useQuery({ queryKey: ["proxyLaunch"], queryFn: proxyLaunch });
  const snippet = launch.data && snippetFor(client, server, launch.data);
  return (
    <section className="stack agents">
      <div>
        <h2>Connect an agent</h2>
        <p className="dim">
          Use this in place of the agent's own entry for the server. Its calls then show here as
          runs, and their questions come to you.
        </p>
      </div>
      <Segmented label="Agent" options={CLIENTS} value={client} onChange={setClient} />
      {snippet && (
        <div className="field">
          <div className="row">
            <p className="grow">{snippet.where}</p>
            <button type="button" onClick={() => copy(snippet.text, "snippet")}>
              Copy
            </button>
          </div>
          <div className="block long-text mono snippet">{snippet.text}</div>
        </div>
      )}
      {snippet?.warning && <Callout tone="warn">{snippet.warning}</Callout>}
      <ErrorNote error={launch.error} />
    </section>
  );
}
