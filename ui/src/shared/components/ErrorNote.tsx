// An error in plain words, with the protocol's side of it one click away.

import type { ReactNode } from "react";
import type { Failure } from "../../backend";
import { Callout } from "./Callout";
import { LongText } from "./LongText";

export function ErrorNote({ error, actions }: { error?: Failure | null; actions?: ReactNode }) {
  if (!error) return null;
  const code = error.rpcCode === null ? null : `JSON-RPC error ${error.rpcCode}`;
  const detail = [code, error.detail].filter(Boolean).join("\n");
  return (
    <Callout tone="bad" actions={actions}>
      <LongText text={error.message} />
      {detail && (
        <details>
          <summary>Details</summary>
          <LongText text={detail} mono />
        </details>
      )}
    </Callout>
  );
}
