// The arguments of an agent's call, exactly as they will be sent.

import { useMemo } from "react";
import { LongText } from "../components/LongText";
import { exactJson } from "./exactJson";

export function CallArguments({ json }: { json: string }) {
  const text = useMemo(() => exactJson(json), [json]);
  return (
    <div className="block">
      <LongText text={text} mono />
    </div>
  );
}
