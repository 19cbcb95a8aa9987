// The policies of one server or of all, each with its last use.

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Plus, X } from "lucide-react";
import { useRef } from "react";
import { execute, type PolicyView, type ServerId } from "../../backend";
import { useEngine, useServer } from "../../state/engine";
import { useLibrary } from "../../state/library";
import { openDialog } from "../../state/navigation";
import { ErrorNote } from "../components/ErrorNote";
import { IconButton } from "../components/IconButton";
import { useAction } from "../hooks/useAction";
import { clip, shortId } from "../text/text";
import { formatMoment } from "../text/time";
import { escapeUnseen } from "../text/unseen";
import { FOLLOWS_USE } from "./lastUse";
import { PERMISSION_TONES, PERMISSIONS } from "./permissions";
import "./policies.css";

export function PolicyList({ server }: { server?: ServerId }) {
  const ids = useLibrary().policies.map((policy) => policy.id);
  const hasServers = useEngine((engine) => engine.servers.length > 0);
  const { data: all = [], error: unread } = useQuery({
    queryKey: ["policies", ids],
    queryFn: () => execute({ type: "listPolicies" }),
    placeholderData: keepPreviousData,
    meta: FOLLOWS_USE,
  });
  const { error, perform } = useAction();
  const add = useRef<HTMLButtonElement>(null);

  async function remove(prefix: string) {
    await execute({ type: "removePolicy", prefix });
    // The focus would be lost with the button that had it.
    add.current?.focus();
  }

  return (
    <div className="policies">
      <ul className="boxed-list">
        {all
          .filter((policy) => server === undefined || policy.server === server)
          .map((policy) => (
            <PolicyRow
              key={policy.id}
              policy={policy}
              namesServer={server === undefined}
              onRemove={() => perform(() => remove(policy.id))}
            />
          ))}
      </ul>
      <ErrorNote error={error ?? unread} />
      {hasServers && (
        <button
          ref={add}
          type="button"
          className="row start"
          onClick={() => openDialog({ type: "policy", server })}
        >
          <Plus />
          Add policy
        </button>
      )}
    </div>
  );
}

type RowProps = { policy: PolicyView; namesServer: boolean; onRemove: () => void };

function PolicyRow({ policy, namesServer, onRemove }: RowProps) {
  const server = useServer(policy.server)?.settings.name;
  const text = escapeUnseen(clip(policy.text, 600));
  const used = policy.lastUsedAt ? `Last used: ${formatMoment(policy.lastUsedAt)}` : "Not used yet";
  const facts = [namesServer && server, used, shortId(policy.id)];
  return (
    <li className="row">
      <span className={`pill ${PERMISSION_TONES[policy.permission]}`}>
        {PERMISSIONS.find(([permission]) => permission === policy.permission)?.[1]}
      </span>
      <div className="grow">
        <p>{text}</p>
        <p className="hint">{facts.filter(Boolean).join(" · ")}</p>
      </div>
      <IconButton icon={X} label={`Remove the policy for ${clip(text, 80)}`} onClick={onRemove} />
    </li>
  );
}
