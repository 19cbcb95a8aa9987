// The part of a server's page about coding agents: what they may call, and how to add it to one.

import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { proxyLaunch, type ServerView } from "../../backend";
import { Callout } from "../../shared/components/Callout";
import { ErrorNote } from "../../shared/components/ErrorNote";
import { Segmented } from "../../shared/components/Segmented";
import { copy } from "../../state/clipboard";
import { showView } from "../../state/navigation";
import { Approval } from "./Approval";
import { CLIENTS, type Client, snippetFor } from "./snippets";
import "./agents.css";

export function ApprovalTab({ server }: { server: ServerView }) {
  return (
    <>
      <Approval server={server} />
      <Connect server={server.settings.name} />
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
        <h2>Add it to an agent by hand</h2>
        <p className="dim">
          The agent's calls then show here as runs. For the servers that an agent has already,{" "}
          <button type="button" className="link" onClick={() => showView({ type: "agents" })}>
            connect it in one step
          </button>
          .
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
