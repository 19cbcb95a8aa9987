// What an offer needs to be filled in, and the request that comes of it.

import { parseTemplate } from "url-template";
import type { Offer, OfferArgument, Reading } from "../../../backend";

export type Values = Record<string, string>;

export function argumentsOf(offer: Offer): OfferArgument[] {
  if (offer.kind !== "template") return offer.arguments;
  const found = [...offer.key.matchAll(/\{([+#./;?&]?)([^{}]+)\}/g)].flatMap(
    ([, sign, names = ""]) =>
      names.split(",").map((name) => ({
        name: name.replace(/(\*|:\d+)$/, ""),
        description: null,
        required: sign === "" || sign === "+",
      })),
  );
  return [...new Map(found.map((it) => [it.name, it])).values()];
}

/** A field that is left empty is not sent. */
export function given(values: Values): Values {
  return Object.fromEntries(Object.entries(values).filter(([, value]) => value !== ""));
}

export function readingOf({ kind, key }: Offer, values: Values): Reading {
  if (kind === "prompt") return { type: "prompt", name: key, arguments: given(values) };
  return {
    type: "resource",
    uri: kind === "template" ? parseTemplate(key).expand(given(values)) : key,
  };
}
