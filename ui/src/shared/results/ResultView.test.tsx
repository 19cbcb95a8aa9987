import { screen, waitFor } from "@testing-library/react";
import { expect, test } from "vitest";
import { queryClient } from "../../state/queries";
import { draw } from "../../testing/page";
import { aRun, aSettledRun } from "../../testing/samples";
import { backend, onCommand, sent } from "../../testing/script";
import { ResultView } from "./ResultView";

function show(json: string) {
  backend.readResult.mockResolvedValue(new TextEncoder().encode(json));
  return draw(<ResultView run={aSettledRun()} />);
}

const withText = (text: string) => JSON.stringify({ content: [{ type: "text", text }] });

test("a result is read once its run has ended", async () => {
  backend.readResult.mockResolvedValue(new TextEncoder().encode(withText("Deployed")));
  const { rerender } = draw(<ResultView run={aRun()} />);
  expect(screen.getByText("No result yet")).toBeTruthy();
  expect(backend.readResult).not.toHaveBeenCalled();
  rerender(<ResultView run={aSettledRun()} />);
  await screen.findByText("Deployed");
});

test("Markdown is formatted, loads nothing, and is copied as it was written", async () => {
  const text = "# Report\n\n![chart](https://example.com/chart.png) <b>bold</b>";
  const { user, container } = show(withText(text));
  await screen.findByRole("heading", { name: "Report" });
  expect(container.querySelector("img, b, a")).toBeNull();
  expect(backend.openLink).not.toHaveBeenCalled();
  await user.click(screen.getByRole("button", { name: "Copy" }));
  expect(backend.copyText).toHaveBeenCalledExactlyOnceWith(text);
});

test("structured content keeps its digits, formatted and raw", async () => {
  const { user } = show('{"content":[],"structuredContent":{"id":9007199254740993}}');
  await screen.findByText("9007199254740993");
  await user.click(screen.getByRole("button", { name: "Raw JSON" }));
  expect(screen.getByRole("tree", { name: "JSON of the result" }).textContent).toContain(
    "9007199254740993",
  );
});

test("a linked resource is read only on a click", async () => {
  onCommand("readResource", () =>
    JSON.stringify({ contents: [{ uri: "log://1", text: "All green" }] }),
  );
  const { user } = show(
    JSON.stringify({ content: [{ type: "resource_link", uri: "log://1", name: "Log" }] }),
  );
  const read = await screen.findByRole("button", { name: "Read Log" });
  expect(sent("readResource")).toEqual([]);
  await user.click(read);
  await screen.findByText("All green");
});

test("a result is let go once it is off the screen", async () => {
  const { unmount } = show(withText("Deployed"));
  await screen.findByText("Deployed");
  expect(queryClient.getQueryCache().getAll()).toHaveLength(1);
  unmount();
  await waitFor(() => expect(queryClient.getQueryCache().getAll()).toEqual([]));
});
