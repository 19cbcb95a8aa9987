// The button that has the person's model draft a reply, or the way to set one up.

import { Sparkles, Square } from "lucide-react";
import type { Draft } from "../../../backend";
import { Disclosure } from "../../../shared/components/Disclosure";
import { ErrorNote } from "../../../shared/components/ErrorNote";
import { ScrolledIntoView } from "../../../shared/components/ScrolledIntoView";
import { ModelSettings } from "../../../shared/model/ModelSettings";
import { useLibrary } from "../../../state/library";
import type { useDrafting } from "./drafting";

type Props = { drafting: ReturnType<typeof useDrafting>; onDraft: (draft: Draft) => void };

export function DraftBar({ drafting, onDraft }: Props) {
  const { model } = useLibrary().preferences;
  const { busy, error, start, stop } = drafting;
  const settings = (title: string) => (
    <Disclosure title={title}>
      <ScrolledIntoView>
        <ModelSettings />
      </ScrolledIntoView>
    </Disclosure>
  );
  return (
    <>
      {model ? (
        <div className="row">
          <button type="button" className="row" onClick={() => (busy ? stop() : start(onDraft))}>
            {busy ? <Square /> : <Sparkles />}
            {busy ? "Stop" : "Draft"}
          </button>
          <span className="hint" role="status">
            {busy ? `${model.model} is writing…` : `Asks ${model.model} at ${model.url}`}
          </span>
        </div>
      ) : (
        <p className="hint">To have it drafted for you, set up a model here or in Settings.</p>
      )}
      {!model && settings("Set up a model")}
      {model && error && (
        <ScrolledIntoView>
          <ErrorNote error={error} />
          {settings("Change the model")}
        </ScrolledIntoView>
      )}
    </>
  );
}
