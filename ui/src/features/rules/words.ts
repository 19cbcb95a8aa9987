// How a rule's question and answer are put into words.

import type { Answer, Question, Rule } from "../../backend";
import { draftText, same } from "../../shared/forms/draft";
import type { Field, Property } from "../../shared/forms/fields";
import { isObject, type JsonValue, tryParseJson } from "../../shared/json/values";
import { counted } from "../../shared/text/text";

/** What was said, and a line for each value that went with it. */
type Said = { verdict: string; details: string[] };

export function describeQuestion(question: Question): string {
  switch (question.kind) {
    case "form":
    case "url":
      return question.message;
    case "roots":
      return "Which folders may it read?";
    case "call":
      return "May an agent make this call?";
    case "sampling":
      return "A model's reply";
  }
}

/** `fields` are those of its form, if the question has one. */
export function describeAnswer(
  { question, answer }: Pick<Rule, "question" | "answer">,
  fields: Property[],
): Said {
  const said = (verdict: string, details: string[] = []) => ({ verdict, details });
  switch (answer.type) {
    case "accept":
      return said("Approve", question.kind === "form" ? formValues(fields, answer) : []);
    case "edit":
      return said("Approve", [answer.arguments]);
    case "share":
      return said(`Share ${counted(answer.folders.length, "folder")}`, answer.folders);
    case "refuse":
      return said("Decline", [answer.reason]);
    case "decline":
      return said(question.kind === "roots" ? "Share nothing" : "Decline");
    case "cancel":
      return said("Cancel request");
    case "reply":
      return said("Reply", [answer.text]);
  }
}

/** Lists the values under the titles that the person saw in the form. */
function formValues(
  properties: Property[],
  { content }: Extract<Answer, { type: "accept" }>,
): string[] {
  if (content === null) return ["The form's defaults"];
  const values = tryParseJson(content);

  return Object.entries(isObject(values) ? values : {}).map(([name, value]) => {
    const field = properties.find((property) => property.name === name)?.field;
    return `${field?.title ?? name}: ${shownValue(value, field)}`;
  });
}

function shownValue(value: JsonValue, field?: Field): string {
  const options = field && "options" in field ? field.options : [];
  const titled = (item: JsonValue) =>
    options.find((option) => same(option.value, item))?.title ?? draftText(item);
  if (typeof value === "boolean") return value ? "Yes" : "No";
  const isChoices = field?.kind === "choices" && Array.isArray(value) && value.length > 0;
  return isChoices ? value.map(titled).join(", ") : titled(value);
}
