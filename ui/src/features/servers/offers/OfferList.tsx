// A server's resources and templates, or its prompts. One that is chosen opens in the list's place.

import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { execute, type Offer, type ServerId } from "../../../backend";
import { Empty } from "../../../shared/components/Empty";
import { ErrorNote } from "../../../shared/components/ErrorNote";
import { verbatim } from "../../../shared/components/fields";
import { ShowMore } from "../../../shared/components/ShowMore";
import { clip, formatCount } from "../../../shared/text/text";
import { useServer } from "../../../state/engine";
import { findServer } from "../../../state/engineState";
import { OfferView } from "./OfferView";

const KINDS = { Resources: ["resource", "template"], Prompts: ["prompt"] } as const;
const PAGE = 100;
/** A list of at most this many is read at a glance, so it gets no filter. */
const MOST_WITHOUT_FILTER = 12;

const idOf = ({ kind, key }: Offer) => `${kind} ${key}`;

export function OfferList({ server, of }: { server: ServerId; of: keyof typeof KINDS }) {
  const { data: offers, error } = useQuery({
    queryKey: ["offers", server, of],
    async queryFn() {
      const lists = KINDS[of].map((kind) => execute({ type: "listOffers", server, kind }));
      return (await Promise.all(lists)).flat();
    },
    meta: { revision: (engine) => findServer(engine, server)?.offersRevision },
  });
  const hasFailed = useServer(server)?.status.type === "failed";
  const [chosen, setChosen] = useState<string>();
  const [words, setWords] = useState("");
  const [shown, setShown] = useState(PAGE);
  const noun = of.toLowerCase();

  // The page's banner already says why a server cannot be reached.
  if (error && hasFailed) {
    return (
      <Empty title={`No ${noun} to show`}>They are listed once the server can be reached.</Empty>
    );
  }
  if (error) return <ErrorNote error={error} />;
  if (!offers) return <p className="dim">Listing…</p>;
  if (offers.length === 0) return <Empty title={`This server offers no ${noun}`} />;
  const open = offers.find((offer) => idOf(offer) === chosen);
  if (open) {
    return (
      <OfferView
        server={server}
        offer={open}
        back={`All ${noun}`}
        onBack={() => setChosen(undefined)}
      />
    );
  }

  const sought = words.trim().toLowerCase();
  const matches = offers.filter(({ key, title, description }) =>
    [key, title, description].some((text) => text?.toLowerCase().includes(sought)),
  );
  return (
    <>
      {(offers.length > MOST_WITHOUT_FILTER || words) && (
        <input
          {...verbatim}
          aria-label={`Filter the ${noun}`}
          placeholder={`Filter ${formatCount(offers.length)} ${noun}`}
          value={words}
          onChange={(event) => setWords(event.target.value)}
        />
      )}
      {matches.length === 0 && <Empty title="Nothing matches">Clear the filter.</Empty>}
      <ul className="offer-list">
        {matches.slice(0, shown).map((offer) => (
          <li key={idOf(offer)}>
            <button type="button" className="offer" onClick={() => setChosen(idOf(offer))}>
              <span className="row">
                <strong className="cut">{clip(offer.title ?? offer.key, 200)}</strong>
                {offer.kind === "template" && <span className="pill dim">Template</span>}
              </span>
              <span className="hint cut">
                {clip(offer.kind === "prompt" ? (offer.description ?? "") : offer.key, 300)}
              </span>
            </button>
          </li>
        ))}
      </ul>
      <ShowMore hidden={matches.length - shown} onClick={() => setShown(shown + PAGE)} />
    </>
  );
}
