// An error in plain words, with the protocol's side of it one click away.

import type { ReactNode } from "react";
import { type Failure, toFailure } from "../../backend";
import { Callout } from "./Callout";
import { LongText } from "./LongText";

type Props = { error?: Failure | Error | null; actions?: ReactNode };

export function ErrorNote({ error: thrown, actions }: Props) {
  if (!thrown) return null;
  const error = toFailure(thrown);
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
