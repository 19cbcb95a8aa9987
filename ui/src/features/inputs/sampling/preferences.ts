// What a sampling request asks of the model, in words.

import { at, listAt, textAt, tryParseJson, writeJson } from "../../../shared/json/values";
import { clip } from "../../../shared/text/text";

/** Such as `at most 200 tokens, and a model like claude`. */
export function describePreferences(request: string): string {
  const params = tryParseJson(request);
  const limit = at(params, "maxTokens");
  const hints = listAt(at(params, "modelPreferences"), "hints") ?? [];
  const names = hints.flatMap((hint) => textAt(hint, "name") ?? []).join(" or ");
  const preferences = [
    limit && `at most ${clip(writeJson(limit), 20)} tokens`,
    names && `a model like ${clip(names, 200)}`,
  ];
  return preferences.filter(Boolean).join(", and ");
}
