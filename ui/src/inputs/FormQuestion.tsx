// A question that is answered by filling in a form.

import { useCallback, useMemo } from "react";
import { type Answer, execute, type InputView } from "../backend";
import { finish, startGroup } from "../form/draft";
import { SchemaForm } from "../form/SchemaForm";
import { type Property, readSchema } from "../form/schema";
import { useCheck } from "../form/useCheck";
import { tryParseJson, writeJson } from "../lib/json";
import { AnswerSheet, DECLINE } from "./AnswerSheet";
import { useDraft } from "./drafts";
import { Message } from "./Message";

type Props = { input: InputView; message: string };

export function FormQuestion({ schema, ...props }: Props & { schema: string }) {
  const properties = useMemo(() => readSchema(tryParseJson(schema) ?? null), [schema]);
  const [first, ...others] = properties;
  return first?.field.kind === "boolean" && others.length === 0 ? (
    <YesOrNo {...props} property={first} />
  ) : (
    <Fields {...props} properties={properties} />
  );
}

function YesOrNo({ input, message, property }: Props & { property: Property }) {
  const { name, field } = property;
  const say = (value: boolean) => (): Answer => ({
    type: "accept",
    content: writeJson({ [name]: value }),
  });
  const choices = [
    DECLINE,
    { label: "No", answer: say(false) },
    { label: "Yes", primary: true, answer: say(true) },
  ];
  return (
    <AnswerSheet input={input} choices={choices}>
      <Message text={message} />
      <div>
        <span className="label">{field.title ?? name}</span>
        <span className="dim"> yes or no</span>
        {field.description && <p className="hint">{field.description}</p>}
      </div>
    </AnswerSheet>
  );
}

function Fields({ input, message, properties }: Props & { properties: Property[] }) {
  const [draft, setDraft] = useDraft(input.id, () => startGroup(properties));
  const { value, unreadable } = finish(properties, draft);
  const content = writeJson(value);
  const check = useCallback(
    (content: string) => execute({ type: "checkAnswer", input: input.id, content }),
    [input.id],
  );
  const { passes, ...findings } = useCheck(check, content, unreadable);
  const approve = async (): Promise<Answer | undefined> =>
    (await passes()) ? { type: "accept", content } : undefined;

  return (
    <AnswerSheet
      input={input}
      choices={[DECLINE, { label: "Approve", primary: true, answer: approve }]}
    >
      <Message text={message} />
      {(properties.length > 0 || findings.attempted) && (
        <div ref={neverShrink} className="stack">
          <SchemaForm properties={properties} draft={draft} onChange={setDraft} {...findings} />
        </div>
      )}
    </AnswerSheet>
  );
}

/** A problem goes a moment after it is mended, just as the pointer is on its way to Approve. */
function neverShrink(element: HTMLDivElement) {
  const observer = new ResizeObserver(() => {
    element.style.minHeight = `${element.getBoundingClientRect().height}px`;
  });
  observer.observe(element);
  return () => observer.disconnect();
}
