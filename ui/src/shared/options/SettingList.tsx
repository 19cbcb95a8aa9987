// Rows of headers or environment variables, any of which can be a secret.

import { KeyRound, X } from "lucide-react";
import type { Setting } from "../../backend";
import { FieldGroup, Tick, verbatim } from "../components/fields";
import { IconButton } from "../components/IconButton";
import { isInKeyring } from "../text/keyring";
import "./options.css";

const WORDS = {
  header: { title: "Headers", row: "Header", example: "Authorization" },
  variable: { title: "Environment", row: "Variable", example: "API_TOKEN" },
};

type Props = {
  noun: keyof typeof WORDS;
  settings: Setting[];
  onChange: (settings: Setting[]) => void;
};

export function SettingList({ noun, settings, onChange }: Props) {
  const { title, row, example } = WORDS[noun];
  return (
    <FieldGroup label={title}>
      {settings.map((setting, index) => (
        <SettingRow
          // biome-ignore lint/suspicious/noArrayIndexKey: a row is its place, and holds no state
          key={index}
          label={`${row} ${index + 1}`}
          example={example}
          setting={setting}
          onChange={(part) => onChange(settings.with(index, { ...setting, ...part }))}
          onRemove={() => onChange(settings.toSpliced(index, 1))}
        />
      ))}
      {settings.length > 0 && (
        <p className="hint">
          Secrets, and values named like one, are kept in the system's keyring. Write{" "}
          <code>{`\${env:NAME}`}</code> to read a value from Taskwatch's environment.
        </p>
      )}
      <button
        type="button"
        className="start"
        onClick={() => onChange([...settings, { name: "", value: "", secret: false }])}
      >
        Add {noun}
      </button>
    </FieldGroup>
  );
}

type RowProps = {
  label: string;
  example: string;
  setting: Setting;
  onChange: (part: Partial<Setting>) => void;
  onRemove: () => void;
};

function SettingRow({ label, example, setting, onChange, onRemove }: RowProps) {
  return (
    <div className="setting">
      <input
        {...verbatim}
        className="mono"
        aria-label={`${label} name`}
        placeholder={example}
        value={setting.name}
        onChange={(event) => onChange({ name: event.target.value })}
      />
      {isInKeyring(setting.value) ? (
        <div className="row dim in-keyring">
          <KeyRound />
          <span className="grow">Saved in the keyring</span>
          <button type="button" onClick={() => onChange({ value: "", secret: true })}>
            Replace
          </button>
        </div>
      ) : (
        <>
          <input
            {...verbatim}
            className="mono"
            type={setting.secret ? "password" : "text"}
            aria-label={`${label} value`}
            placeholder="value"
            value={setting.value}
            onChange={(event) => onChange({ value: event.target.value })}
          />
          <Tick label="Secret" value={setting.secret} onChange={(secret) => onChange({ secret })} />
        </>
      )}
      <IconButton icon={X} label={`Remove ${label.toLowerCase()}`} onClick={onRemove} />
    </div>
  );
}
