// The end of a list that can be very long, with the rest a click away.

import { type ReactNode, useState } from "react";
import { formatCount } from "../text/text";

const PAGE = 300;

type Props<Item> = {
  className: string;
  items: Item[];
  first?: number;
  children: (item: Item) => ReactNode;
};

export function Latest<Item>({ className, items, first = PAGE, children }: Props<Item>) {
  const [shown, setShown] = useState(first);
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
