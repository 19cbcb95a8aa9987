// Follows the engine's numbered updates, and starts afresh if one is missed.

import type { Update } from "../backend";

type Receiver = (update: Update) => void;

export function followFeed(subscribe: (receiver: Receiver) => void, receiver: Receiver) {
  let expected: number | "abandoned" = 0;
  subscribe((update) => {
    if (expected === "abandoned") return;
    if (update.number === expected) {
      expected += 1;
      receiver(update);
    } else {
      expected = "abandoned";
      followFeed(subscribe, receiver);
    }
  });
}
