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
      <Message text={error.message} />
      {detail && (
        <details>
          <summary>Details</summary>
          <LongText text={detail} mono />
        </details>
      )}
    </Callout>
  );
}

/** A crash's message has its cause on the first line, and ends with the server's stderr. */
function Message({ text }: { text: string }) {
  const [, words, stderr] = /^(.*?Its stderr ended with:)\n(.*)$/s.exec(text) ?? [];
  if (!words || !stderr) return <LongText text={text} />;
  const [lead, ...rest] = words.split("\n");
  return (
    <>
      {rest.length > 0 && <strong className="clamp">{lead}</strong>}
      <p>{rest.length > 0 ? rest.join(" ") : lead}</p>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <section className="stderr" aria-label="The end of stderr" tabIndex={0}>
        <LongText text={stderr} mono />
      </section>
    </>
  );
}
