// One entry of a preview: what it is, what would become of it, and what it needs.

import type { Failure, ImportAsk, ImportEntry, Standing } from "../../../backend";
import { ErrorNote } from "../../../shared/components/ErrorNote";
import { SelectField, TextField, Tick } from "../../../shared/components/fields";
import { Tip } from "../../../shared/components/Tip";
import { canAdd, type Decision } from "./choices";

type Props = {
  entry: ImportEntry;
  decision: Decision;
  refusal?: Failure;
  onChange: (part: Partial<Decision>) => void;
};

export function EntryRow({ entry, decision, refusal, onChange }: Props) {
  const { word, tone, why } = describe(entry.standing);
  const { chosen, name, values } = decision;
  const isOpen = canAdd(entry) && chosen;
  const asksName = entry.standing.type === "clash" || name !== entry.name;
  return (
    <li>
      <div className="row">
        {canAdd(entry) ? (
          <Tick label={entry.name} value={chosen} onChange={(chosen) => onChange({ chosen })} />
        ) : (
          <span className="import-name dim">{entry.name}</span>
        )}
        <Tip text={entry.address ?? ""}>
          <code className="dim cut grow">{entry.address}</code>
        </Tip>
        <span className={`pill ${tone}`}>{word}</span>
      </div>
      {(why || entry.notes.length > 0) && <p className="hint">{[why, ...entry.notes].join(" ")}</p>}
      {isOpen && (asksName || entry.asks.length > 0) && (
        <div className="pair">
          {asksName && (
            <TextField
              label={`Add ${entry.name} as`}
              value={name}
              onChange={(name) => onChange({ name })}
            />
          )}
          {entry.asks.map((ask) => (
            <Ask
              key={ask.id}
              ask={ask}
              value={Object.hasOwn(values, ask.id) ? (values[ask.id] ?? "") : ""}
              onChange={(value) => onChange({ values: { ...values, [ask.id]: value } })}
            />
          ))}
        </div>
      )}
      {isOpen && <ErrorNote error={refusal} />}
    </li>
  );
}

type AskProps = { ask: ImportAsk; value: string; onChange: (value: string) => void };

function Ask({ ask, value, onChange }: AskProps) {
  const blank = ask.optional ? "The file's default" : "";
  if (ask.options.length > 0) {
    const options = [["", blank] as const, ...ask.options.map((it) => [it, it] as const)];
    return <SelectField label={ask.label} options={options} value={value} onChange={onChange} />;
  }
  return (
    <TextField
      label={ask.label}
      placeholder={blank}
      mono
      secret={ask.secret}
      value={value}
      onChange={onChange}
    />
  );
}

function describe(standing: Standing): { word: string; tone: string; why?: string } {
  switch (standing.type) {
    case "new":
      return { word: "New", tone: "ok" };
    case "present":
      return { word: "Already there", tone: "dim", why: `It is saved as ${standing.name}.` };
    case "repeated":
      return { word: "Duplicate", tone: "dim", why: `It is the same server as ${standing.name}.` };
    case "clash":
      return { word: "Name taken", tone: "ask", why: "Another server has its name." };
    case "unusable":
      return { word: "Cannot be used", tone: "bad", why: standing.reason };
  }
}
