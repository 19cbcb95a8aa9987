// A call's arguments, as a form or as raw JSON. Switching between the two keeps them.

import { useMemo, useState } from "react";
import type { ToolView } from "../../../backend";
import { JsonArea } from "../../../shared/components/fields";
import { Segmented } from "../../../shared/components/Segmented";
import { finish, type GroupDraft, startGroup } from "../../../shared/forms/draft";
import { Problems } from "../../../shared/forms/FieldFrame";
import { withValues } from "../../../shared/forms/fields";
import { SchemaForm } from "../../../shared/forms/SchemaForm";
import { useArgumentsCheck } from "../../../shared/forms/useCheck";
import { isObject, tryParseJson, writeJson } from "../../../shared/json/values";

const MODES = [
  ["form", "Form"],
  ["json", "JSON"],
] as const;

export function useArguments({ inputSchema: schema, fields }: ToolView, earlier?: string) {
  const properties = useMemo(() => withValues(fields), [fields]);
  /** A string is raw JSON. */
  const [draft, setDraft] = useState<GroupDraft | string>(() =>
    earlier === undefined ? startGroup(properties) : (asGroup(earlier) ?? earlier),
  );
  const form = typeof draft === "string" ? undefined : finish(properties, draft);
  const text = form ? writeJson(form.value, 2) : String(draft);
  const unreadable = form?.unreadable ?? [];
  const reset = () => setDraft(startGroup(properties));
  return {
    properties,
    draft,
    setDraft,
    reset,
    text,
    unreadable,
    ...useArgumentsCheck(schema, text, unreadable),
  };
}

/** `onForget` is given while the arguments began as those of the last run. */
type Props = { args: ReturnType<typeof useArguments>; onForget?: () => void };

export function ArgumentsEditor({ args, onForget }: Props) {
  const { properties, draft, setDraft, text, problems, attempted } = args;
  const mode = typeof draft === "string" ? "json" : "form";

  function switchTo(wanted: typeof mode) {
    if (wanted === mode) return;
    const converted = wanted === "json" ? text : asGroup(text);
    // JSON that does not parse cannot be carried over. Its problem is shown instead.
    if (converted === undefined || args.unreadable.length > 0) void args.passes();
    else setDraft(converted);
  }

  return (
    <>
      <div className="row arguments-head">
        <span className="caption">{onForget ? "Arguments, as last time" : "Arguments"}</span>
        {onForget && (
          <button type="button" className="link forget" onClick={onForget}>
            Use the defaults
          </button>
        )}
        <span className="grow" />
        <Segmented label="Edit the arguments as" options={MODES} value={mode} onChange={switchTo} />
      </div>
      {typeof draft === "string" ? (
        <div className="field">
          <JsonArea
            name="Arguments as JSON"
            leastRows={8}
            isInvalid={problems.length > 0}
            value={draft}
            onChange={setDraft}
          />
          <Problems problems={problems} pointer="" />
        </div>
      ) : (
        <>
          {properties.length === 0 && <p className="dim">This tool names no arguments.</p>}
          <SchemaForm
            properties={properties}
            draft={draft}
            onChange={setDraft}
            problems={problems}
            attempted={attempted}
          />
        </>
      )}
    </>
  );
}

function asGroup(text: string): GroupDraft | undefined {
  const value = tryParseJson(text.trim() || "{}");
  return isObject(value) ? value : undefined;
}
