// Shows the servers that other clients know, and adds those that the person chooses.

import { useState } from "react";
import { execute, type Failure, type ImportSource } from "../../../backend";
import { Callout } from "../../../shared/components/Callout";
import { Dialog } from "../../../shared/components/Dialog";
import { Empty } from "../../../shared/components/Empty";
import { ErrorNote } from "../../../shared/components/ErrorNote";
import { DialogForm } from "../../../shared/components/FormDialog";
import { Tick } from "../../../shared/components/fields";
import { counted } from "../../../shared/text/text";
import { closeDialog } from "../../../state/navigation";
import { notify } from "../../../state/notices";
import { addable, type Decision, decisionOn } from "./choices";
import { EntryRow } from "./EntryRow";
import { type SourceDraft, SourcePicker, toSource } from "./SourcePicker";
import { testConnections } from "./testConnections";
import { usePreview } from "./usePreview";
import "./import.css";

export function ImportDialog() {
  const [draft, setDraft] = useState<SourceDraft>({ kind: "found", path: "", text: "" });
  const [changes, setChanges] = useState<Record<string, Partial<Decision>>>({});
  const [refusals, setRefusals] = useState<Record<string, Failure>>({});
  const [tests, setTests] = useState(false);
  const source = toSource(draft);
  const preview = usePreview(source);
  const choices = addable(preview.data)
    .map((entry) => decisionOn(entry, changes[entry.key]))
    .filter((decision) => decision.chosen);

  async function add(from: ImportSource | null) {
    if (!from || choices.length === 0) throw new Error("No server is chosen.");
    const outcomes = await execute({ type: "import", source: from, choices });
    const refused = choices.flatMap(({ key }, index) => {
      const outcome = outcomes[index];
      return outcome?.type === "refused" ? [[key, outcome.error] as const] : [];
    });
    const added = counted(outcomes.filter((it) => it.type === "added").length, "server");
    if (tests)
      void testConnections(outcomes.flatMap((it) => (it.type === "added" ? [it.server] : [])));
    if (refused.length === 0) {
      closeDialog();
      return notify(`Added ${added}.`);
    }
    setRefusals(Object.fromEntries(refused));
    await preview.refetch();
    // An entry that changed in its file has a new key, and so no row for the reason.
    const conflict = refused.find(([, error]) => error.code === "conflict")?.[1].message;
    const rest = `${refused.length} could not be added.`;
    notify(`Added ${added}. ${rest} ${conflict ?? "The list says why."}`);
  }

  return (
    <Dialog label="Import servers" size="large" onClose={closeDialog}>
      <header>
        <h2>Import servers</h2>
      </header>
      <DialogForm
        submit={choices.length > 0 ? `Add ${counted(choices.length, "server")}` : "Add servers"}
        onSubmit={() => add(source)}
      >
        <SourcePicker draft={draft} onChange={setDraft} />
        <ErrorNote error={preview.error} />
        {draft.kind === "found" && preview.data?.length === 0 && (
          <Empty title="No other client's servers were found">
            Choose a project's file, such as .mcp.json, or paste a snippet.
          </Empty>
        )}
        {preview.data?.map(({ client, path, problem, entries }) => (
          <section key={path} className="import-list">
            {(client || path) && (
              <h3 className="row">
                {client}
                <span className="hint cut grow">{path}</span>
              </h3>
            )}
            {problem && <Callout tone="warn">{problem}</Callout>}
            <ul className="boxed-list">
              {entries.map((entry) => (
                <EntryRow
                  key={entry.key}
                  entry={entry}
                  decision={decisionOn(entry, changes[entry.key])}
                  refusal={refusals[entry.key]}
                  onChange={(part) =>
                    setChanges((old) => ({ ...old, [entry.key]: { ...old[entry.key], ...part } }))
                  }
                />
              ))}
            </ul>
          </section>
        ))}
        {choices.length > 0 && (
          <Tick
            label="Test the connections, which starts each command"
            value={tests}
            onChange={setTests}
          />
        )}
      </DialogForm>
    </Dialog>
  );
}
