// A server's question. A short one reads as a heading, a long one as text.

import { LongText } from "../../../shared/components/LongText";

export function Message({ text }: { text: string }) {
  return (
    <div className={text.length <= 140 ? "question" : undefined}>
      <LongText text={text} />
    </div>
  );
}
