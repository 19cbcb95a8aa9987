// The replies that the person has to choose from. A draft joins them, and replaces no text.

export type Reply = { text: string; model: string | null; cutShort: boolean };
export type Replies = { all: Reply[]; shown: number };

const BLANK: Reply = { text: "", model: null, cutShort: false };

export const noReplies = (): Replies => ({ all: [BLANK], shown: 0 });

export function shownReply({ all, shown }: Replies): Reply {
  return all[shown] ?? BLANK;
}

/** An edited draft is still the model's. One that was cleared and written anew is not. */
export function withText(replies: Replies, text: string): Replies {
  const edited = text === "" ? BLANK : { ...shownReply(replies), text };
  return { ...replies, all: replies.all.with(replies.shown, edited) };
}

export function withDraft({ all }: Replies, draft: Reply): Replies {
  const written = all.filter(({ text }) => text.trim() !== "");
  return { all: [...written, draft], shown: written.length };
}
