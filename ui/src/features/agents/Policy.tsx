// What happens when an agent calls one of a server's tools. Each change is saved at once.

import { X } from "lucide-react";
import { useRef, useState } from "react";
import type { AgentPolicy, Permission, ServerView, Tool } from "../../backend";
import { ErrorNote } from "../../shared/components/ErrorNote";
import { FieldGroup, Tick } from "../../shared/components/fields";
import { IconButton } from "../../shared/components/IconButton";
import { Segmented } from "../../shared/components/Segmented";
import { clip } from "../../shared/text/text";
import { type Change, usePolicy } from "./usePolicy";

const PERMISSIONS = [
  ["allow", "Allow"],
  ["ask", "Ask"],
  ["deny", "Deny"],
] as const;

const MEANINGS: Record<Permission, string> = {
  allow: "Calls go straight to the server.",
  ask: "Each call waits for your approval.",
  deny: "Calls are refused.",
};

export function Policy({ server, tools }: { server: ServerView; tools: Tool[] }) {
  const policy = server.settings.agents;
  const { error, change } = usePolicy(server.id);
  return (
    <section className="stack agents">
      <div>
        <h2>When an agent calls a tool</h2>
        <p className="dim">
          This guards against mistakes. It is no barrier to an agent that has your shell.
        </p>
      </div>
      <ErrorNote error={error} />
      <div className="row">
        <Segmented
          label="Calls from agents"
          options={PERMISSIONS}
          value={policy.calls}
          onChange={(calls) => change(() => ({ calls }))}
        />
        <span className="hint" role="status">
          {MEANINGS[policy.calls]}
        </span>
      </div>
      <Exceptions policy={policy} tools={tools} change={change} />
      <div className="field">
        <Tick
          label="An agent's cancel also stops a task"
          value={policy.cancelTasks}
          onChange={(cancelTasks) => change(() => ({ cancelTasks }))}
        />
        <p className="hint">
          Agents also cancel when their own timer runs out. With this off, the task goes on, and the
          same call from that agent joins it.
        </p>
      </div>
    </section>
  );
}

type ExceptionsProps = { policy: AgentPolicy; tools: Tool[]; change: (how: Change) => void };

function Exceptions({ policy, tools, change }: ExceptionsProps) {
  const [picked, setPicked] = useState("");
  const set = (tool: string, permission: Permission) =>
    change(({ tools }) => ({ tools: { ...tools, [tool]: permission } }));
  const picker = useRef<HTMLSelectElement>(null);

  function add() {
    // A new exception lets nothing through unasked until the person says so.
    if (picked) set(picked, policy.calls === "ask" ? "deny" : "ask");
    setPicked("");
  }

  function remove(tool: string) {
    change(({ tools: { [tool]: _, ...tools } }) => ({ tools }));
    // The focus would be lost with the button that had it.
    picker.current?.focus();
  }

  return (
    <FieldGroup label="Exceptions" className="exceptions">
      <ul className="boxed-list">
        {Object.entries(policy.tools).map(([tool, permission]) => (
          <li key={tool} className="row">
            <span className="grow clamp">{clip(tool, 200)}</span>
            <PermissionSelect tool={tool} value={permission} onChange={(it) => set(tool, it)} />
            <IconButton
              icon={X}
              label={`Remove the exception for ${clip(tool, 80)}`}
              onClick={() => remove(tool)}
            />
          </li>
        ))}
      </ul>
      <div className="row">
        <select
          ref={picker}
          aria-label="Tool to make an exception for"
          value={picked}
          onChange={(event) => setPicked(event.target.value)}
        >
          <option value="">{tools.length > 0 ? "Choose a tool…" : "No tools to choose"}</option>
          {/* Disabled rather than left out: WebKit reports no change to the same index. */}
          {tools.map(({ name }) => (
            <option key={name} value={name} disabled={Object.hasOwn(policy.tools, name)}>
              {clip(name, 80)}
            </option>
          ))}
        </select>
        <button type="button" aria-disabled={!picked} onClick={add}>
          Add exception
        </button>
      </div>
    </FieldGroup>
  );
}

type SelectProps = { tool: string; value: Permission; onChange: (value: Permission) => void };

function PermissionSelect({ tool, value, onChange }: SelectProps) {
  return (
    <select
      aria-label={`Calls of ${clip(tool, 80)}`}
      value={value}
      onChange={(event) => onChange(event.target.value as Permission)}
    >
      {PERMISSIONS.map(([permission, title]) => (
        <option key={permission} value={permission}>
          {title}
        </option>
      ))}
    </select>
  );
}
