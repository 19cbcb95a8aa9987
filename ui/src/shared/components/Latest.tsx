// The end of a list that can be very long, with the rest a click away.

import { type ReactNode, useState } from "react";
import { ShowMore } from "./ShowMore";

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
      <ShowMore
        label="Show earlier"
        hidden={items.length - shown}
        onClick={() => setShown(shown + PAGE)}
      />
      <ol className={className}>{items.slice(-shown).map(children)}</ol>
    </>
  );
}
