import { expect, test } from "vitest";
import { noReplies, shownReply, withDraft, withText } from "./replies";

const drafted = (text: string) => ({ text, model: "tiny", cutShort: false });

test("a draft takes the place of nothing but a blank", () => {
  expect(withDraft(noReplies(), drafted("Teal"))).toEqual({ all: [drafted("Teal")], shown: 0 });

  const first = withDraft(withText(noReplies(), "Mine"), drafted("Teal"));
  const second = withDraft(withText(first, "Teal, edited"), drafted("Rust"));
  expect(second.all.map(({ text }) => text)).toEqual(["Mine", "Teal, edited", "Rust"]);
  expect(shownReply(second).text).toBe("Rust");
});

test("the model is named for an edited draft, but not for text written in its place", () => {
  const replies = withDraft(noReplies(), drafted("Teal"));
  expect(shownReply(withText(replies, "Teal!")).model).toBe("tiny");
  expect(shownReply(withText(withText(replies, ""), "Mine")).model).toBeNull();
});

test("a draft is cut short until the person ends it", () => {
  const replies = withDraft(noReplies(), { ...drafted("A shade of"), cutShort: true });
  expect(shownReply(withText(replies, "One shade of")).cutShort).toBe(true);
  expect(shownReply(withText(replies, "A shade of teal")).cutShort).toBe(false);
});
