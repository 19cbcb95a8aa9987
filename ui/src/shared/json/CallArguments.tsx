// The arguments of an agent's call, exactly as they will be sent.

import { useMemo } from "react";
import { LongText } from "../components/LongText";
import { exactJson, exactMembers, plainOrExact } from "./exactJson";
import "./arguments.css";

/** More rows than this are drawn as one text, which comes a part at a time. */
const MOST_ROWS = 50;

export function CallArguments({ json }: { json: string }) {
  const shown = useMemo(() => {
    const members = exactMembers(json);
    if (members.length > MOST_ROWS) return exactJson(json);
    return members.map(([name, value]) => [plainOrExact(name), plainOrExact(value)] as const);
  }, [json]);

  if (typeof shown === "string") {
    return (
      <div className="block">
        <LongText text={shown} mono />
      </div>
    );
  }
  if (shown.length === 0) return <p className="block dim">No arguments</p>;
  return (
    <dl className="block arguments">
      {shown.map(([name, value]) => (
        <div key={name}>
          <dt>
            <LongText text={name} mono />
          </dt>
          <dd>
            <LongText text={value} mono />
          </dd>
        </div>
      ))}
    </dl>
  );
}
