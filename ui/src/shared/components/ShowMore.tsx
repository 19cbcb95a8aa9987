// The button that lengthens a list which is drawn a part at a time.

import { formatCount } from "../text/text";

type Props = { label?: string; hidden: number; onClick: () => void };

/** `hidden` counts the items that are not drawn yet. The button is drawn only while there are any. */
export function ShowMore({ label = "Show more", hidden, onClick }: Props) {
  if (hidden <= 0) return null;
  return (
    <button type="button" className="start" onClick={onClick}>
      {label} ({formatCount(hidden)})
    </button>
  );
}
