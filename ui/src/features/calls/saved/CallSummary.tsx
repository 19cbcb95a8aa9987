// What a saved call sends, and where.

import type { ServerId } from "../../../backend";
import { LongText } from "../../../shared/components/LongText";
import { prettyJson } from "../../../shared/json/values";
import { useServer } from "../../../state/engine";

type Props = { server: ServerId; tool: string; args: string };

export function CallSummary({ server, tool, args }: Props) {
  const name = useServer(server)?.settings.name ?? "a removed server";
  return (
    <div className="field">
      <p className="clamp">
        <strong>{tool}</strong> on {name}
      </p>
      <div className="block">
        <LongText text={prettyJson(args)} mono />
      </div>
    </div>
  );
}
