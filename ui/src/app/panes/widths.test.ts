import { expect, test } from "vitest";
import { fitPanes } from "./widths";

test.each([
  [null, 1280, [211, 435]],
  [null, 900, [176, 306]],
  [{ sidebar: 300, list: 700 }, 1600, [300, 700]],
  [{ sidebar: 300, list: 700 }, 900, [240, 280]],
  [{ sidebar: 0, list: 0 }, 900, [150, 280]],
  [{ sidebar: 300, list: 700 }, 500, [150, 280]],
])("%j in a window of %d leaves room for the run", (chosen, total, widths) => {
  const { sidebar, list } = fitPanes(chosen, total);
  expect([sidebar.value, list.value]).toEqual(widths);
});
