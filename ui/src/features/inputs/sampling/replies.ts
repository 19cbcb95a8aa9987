// The replies that the person has to choose from. A draft joins them, and replaces no text.

export type Reply = { text: string; model: string | null; cutShort: boolean };
type Replies = { all: Reply[]; shown: number };

const BLANK: Reply = { text: "", model: null, cutShort: false };

export const noReplies = (): Replies => ({ all: [BLANK], shown: 0 });

export function shownReply({ all, shown }: Replies): Reply {
  return all[shown] ?? BLANK;
}

const lastWord = (text: string) => text.trimEnd().split(/\s/).at(-1);

/**
 * An edited draft is still the model's, and is cut short until it is given another ending.
 * One that was cleared and written anew is neither.
 */
export function withText(replies: Replies, text: string): Replies {
  const shown = shownReply(replies);
  const cutShort = shown.cutShort && lastWord(text) === lastWord(shown.text);
  const edited = text === "" ? BLANK : { ...shown, text, cutShort };
  return { ...replies, all: replies.all.with(replies.shown, edited) };
}

export function withDraft({ all }: Replies, draft: Reply): Replies {
  const written = all.filter(({ text }) => text.trim() !== "");
  return { all: [...written, draft], shown: written.length };
}
