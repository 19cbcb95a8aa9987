// The end of a list that can be very long, with the rest a click away.

import { type ReactNode, useState } from "react";
import { formatCount } from "../text/text";

const PAGE = 300;

type Props<Item> = {
  className: string;
  items: Item[];
  children: (item: Item) => ReactNode;
};

export function Latest<Item>({ className, items, children }: Props<Item>) {
  const [shown, setShown] = useState(PAGE);
  return (
    <>
      {items.length > shown && (
        <button type="button" className="start" onClick={() => setShown(shown + PAGE)}>
          Show earlier ({formatCount(items.length - shown)})
        </button>
      )}
      <ol className={className}>{items.slice(-shown).map(children)}</ol>
    </>
  );
}
