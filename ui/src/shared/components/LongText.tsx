// Text of any length. Laying out megabytes would freeze the page, so it comes a part at a time.

import { useState } from "react";
import { formatCount, startOf } from "../text/text";

const PART = 20_000;

export function LongText({ text, mono = false }: { text: string; mono?: boolean }) {
  const [shown, setShown] = useState(PART);
  return (
    <div className={mono ? "long-text mono" : "long-text"}>
      {startOf(text, shown)}
      {text.length > shown && (
        <div className="row dim long-text-more">
          <button type="button" onClick={() => setShown(shown + 5 * PART)}>
            Show more
          </button>
          {formatCount(shown)} of {formatCount(text.length)} characters
        </div>
      )}
    </div>
  );
}
