// The heading over a held call: who asks, from which folder, and what it did before.

import { useQuery } from "@tanstack/react-query";
import { execute, type InputView, type Origin } from "../../../backend";
import { Tip } from "../../../shared/components/Tip";
import { useNow } from "../../../shared/hooks/useNow";
import { ANY_RUN } from "../../../shared/runs/filter";
import { folderName, runName } from "../../../shared/runs/words";
import { clip } from "../../../shared/text/text";
import { formatSpan } from "../../../shared/text/time";

type Props = { input: InputView; origin: Origin; tool: string };

export function Caller({ input, origin: { client, folder }, tool }: Props) {
  const now = useNow();
  const { data: [last] = [] } = useQuery({
    queryKey: ["callBefore", input.run],
    queryFn: () =>
      execute({
        type: "listRuns",
        filter: { ...ANY_RUN, client, folder, before: input.run, limit: 1 },
      }),
  });
  return (
    <div className="grow asker">
      <h2>
        <strong>{input.heldCall?.agent ?? clip(client || "An agent", 60)}</strong> in{" "}
        <strong>{clip(folderName(folder), 60)}</strong> wants to call{" "}
        <strong>{clip(tool, 100)}</strong> on {input.server}
      </h2>
      <p className="hint cut">
        Waiting for <span className="figure">{formatSpan(now - input.askedAt)}</span>.
        {last &&
          ` Its last call was ${clip(runName(last), 60)}, ${formatSpan(input.askedAt - last.createdAt)} before.`}
      </p>
      <Tip text={folder}>
        <p className="hint cut">{folder}</p>
      </Tip>
    </div>
  );
}
