// A question that is answered by filling in a form.

import { useCallback, useMemo } from "react";
import { type Answer, execute, type InputView } from "../../backend";
import { finish, startGroup } from "../../shared/forms/draft";
import { type Property, withValues } from "../../shared/forms/fields";
import { SchemaForm } from "../../shared/forms/SchemaForm";
import { useCheck } from "../../shared/forms/useCheck";
import { writeJson } from "../../shared/json/values";
import { AnswerLayout, DECLINE } from "./answer/AnswerLayout";
import { useDraft } from "./answer/drafts";
import { Message } from "./answer/Message";

type Props = { input: InputView; message: string };

export function FormQuestion(props: Props) {
  const { fields } = props.input;
  const properties = useMemo(() => withValues(fields), [fields]);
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
    <AnswerLayout input={input} choices={choices}>
      <Message text={message} />
      <div>
        <span className="label">{field.title ?? name}</span>
        <span className="dim"> yes or no</span>
        {field.description && <p className="hint">{field.description}</p>}
      </div>
    </AnswerLayout>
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
    <AnswerLayout
      input={input}
      choices={[DECLINE, { label: "Approve", primary: true, answer: approve }]}
    >
      <Message text={message} />
      {(properties.length > 0 || findings.attempted) && (
        <div ref={neverShrink} className="stack">
          <SchemaForm properties={properties} draft={draft} onChange={setDraft} {...findings} />
        </div>
      )}
    </AnswerLayout>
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
