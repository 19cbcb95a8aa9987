// One resource, template or prompt: its fields, and what the server gives for them.

import { skipToken, useQuery } from "@tanstack/react-query";
import { ChevronLeft } from "lucide-react";
import { type FormEvent, useCallback, useEffect, useRef, useState } from "react";
import { execute, type Offer, type Reading, type ServerId } from "../../../backend";
import { Disclosure } from "../../../shared/components/Disclosure";
import { ErrorNote } from "../../../shared/components/ErrorNote";
import { LongText } from "../../../shared/components/LongText";
import { JsonView } from "../../../shared/json/JsonView";
import { ContentView } from "../../../shared/results/ContentView";
import { loadBlocks } from "../../../shared/results/loadBlocks";
import { clip } from "../../../shared/text/text";
import { CompletedField } from "./CompletedField";
import { argumentsOf, readingOf, type Values } from "./reading";

type Props = { server: ServerId; offer: Offer; back: string; onBack: () => void };

export function OfferView({ server, offer, back, onBack }: Props) {
  const fields = argumentsOf(offer);
  const [values, setValues] = useState<Values>({});
  // Each asking has a number, so that the same values are read anew.
  const [asked, setAsked] = useState<[Reading, number] | undefined>(
    fields.length === 0 ? [readingOf(offer, {}), 0] : undefined,
  );
  const { data, error, isFetching } = useContent(server, asked);
  const readResource = useCallback(
    (uri: string) => execute({ type: "readOffer", server, reading: { type: "resource", uri } }),
    [server],
  );
  // The button that opened this has gone, and with it the keyboard's place.
  const form = useRef<HTMLFormElement>(null);
  useEffect(() => form.current?.querySelector<HTMLElement>("input, [type=submit]")?.focus(), []);

  function submit(event: FormEvent) {
    event.preventDefault();
    if (!isFetching) setAsked([readingOf(offer, values), (asked?.[1] ?? 0) + 1]);
  }

  const title = clip(offer.title ?? offer.key, 200);
  return (
    <>
      <button type="button" className="link row start" onClick={onBack}>
        <ChevronLeft /> {back}
      </button>
      <div className="field">
        <h2>{title}</h2>
        <code className="dim">{clip(offer.key, 500)}</code>
        {offer.description && <LongText text={offer.description} />}
      </div>
      <form ref={form} className="stack" noValidate onSubmit={submit}>
        {fields.map((field) => (
          <CompletedField
            key={field.name}
            {...{ server, offer, field, values }}
            onChange={setValues}
          />
        ))}
        <button
          type="submit"
          className={asked ? "start" : "start primary"}
          aria-disabled={isFetching}
        >
          {isFetching ? "Reading…" : asked ? "Read again" : "Read"}
        </button>
      </form>
      <ErrorNote error={error} />
      {data && <ContentView {...data} name={title} readResource={readResource} />}
      <Disclosure title="Declaration">
        <JsonView text={offer.declaration} label="the declaration" />
      </Disclosure>
    </>
  );
}

function useContent(server: ServerId, asked?: [Reading, number]) {
  return useQuery({
    queryKey: ["offerContent", server, asked],
    queryFn: asked
      ? async () => {
          const json = await execute({ type: "readOffer", server, reading: asked[0] });
          return { json, blocks: await loadBlocks(json) };
        }
      : skipToken,
  });
}
