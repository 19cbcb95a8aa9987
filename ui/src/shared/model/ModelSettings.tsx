// The model that drafts replies to sampling requests.

import { KeyRound } from "lucide-react";
import { type KeyboardEvent, useRef, useState } from "react";
import { execute, type ModelSettings as Model } from "../../backend";
import { setPreference, useLibrary } from "../../state/library";
import { ErrorNote } from "../components/ErrorNote";
import { FieldGroup, fieldsOf, TextField } from "../components/fields";
import { ScrolledIntoView } from "../components/ScrolledIntoView";
import { useAction } from "../hooks/useAction";
import { isInKeyring } from "../text/keyring";
import "./model.css";

function asTyped(model: Model | null) {
  return { url: model?.url ?? "", model: model?.model ?? "", key: model?.key ?? "" };
}

export function ModelSettings() {
  const saved = useLibrary().preferences.model;
  const [typed, setTyped] = useState(() => asTyped(saved));
  const field = fieldsOf(typed, (part) => setTyped({ ...typed, ...part }));
  const isChanged = JSON.stringify(typed) !== JSON.stringify(asTyped(saved));
  const { busy, error, perform } = useAction();

  async function store(value: Model | null) {
    await setPreference({ type: "model", value });
    // The key comes back as a reference to the keyring.
    setTyped(asTyped((await execute({ type: "getLibrary" })).preferences.model));
  }
  const save = () => perform(() => store({ ...typed, key: typed.key.trim() || null }));

  // It stands inside other dialogs, so it cannot be a form of its own.
  function onKeyDown(event: KeyboardEvent) {
    const inField = event.target instanceof HTMLInputElement;
    if (event.key !== "Enter" || !inField || event.nativeEvent.isComposing) return;
    event.preventDefault();
    void save();
  }

  return (
    <FieldGroup label="Model for drafts" className="model-settings" onKeyDown={onKeyDown}>
      <p className="hint">
        Drafts a reply when a server asks for one and you press Draft. Any OpenAI-compatible
        endpoint will do, such as Ollama or llama.cpp.
      </p>
      <div className="pair">
        <TextField
          label="Model URL"
          placeholder="http://localhost:11434/v1"
          mono
          {...field("url")}
        />
        <TextField label="Model name" placeholder="llama3.2" mono {...field("model")} />
      </div>
      <KeyField {...field("key")} />
      <div className="row">
        <button type="button" aria-disabled={busy} onClick={save}>
          Save model
        </button>
        {saved && (
          <button type="button" className="plain" onClick={() => perform(() => store(null))}>
            Remove model
          </button>
        )}
        <span className={isChanged ? "hint ask" : "hint"} role="status">
          {isChanged ? "Not saved yet" : saved && "Saved"}
        </span>
      </div>
      {error && (
        <ScrolledIntoView>
          <ErrorNote error={error} />
        </ScrolledIntoView>
      )}
    </FieldGroup>
  );
}

function KeyField({ value, onChange }: { value: string; onChange: (value: string) => void }) {
  const input = useRef<HTMLInputElement>(null);

  function replace() {
    onChange("");
    requestAnimationFrame(() => input.current?.focus());
  }

  if (isInKeyring(value)) {
    return (
      <div className="row dim">
        <KeyRound />
        <span className="grow">Its key is saved in the keyring.</span>
        <button type="button" onClick={replace}>
          Replace key
        </button>
      </div>
    );
  }
  return (
    <TextField
      ref={input}
      label={
        <>
          API key <span className="dim optional">optional</span>
        </>
      }
      hint={
        <>
          Kept in the keyring. Write <code>{`\${env:NAME}`}</code> to read it from Taskwatch's
          environment.
        </>
      }
      mono
      secret
      value={value}
      onChange={onChange}
    />
  );
}
