// The colours of a state, each of which is a class in the style sheet.

export type Tone = "ask" | "work" | "ok" | "bad" | "dim";
