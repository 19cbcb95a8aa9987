import { screen, waitFor } from "@testing-library/react";
import { expect, test } from "vitest";
import { requestQuit } from "../../state/quit";
import { draw, feed } from "../../testing/page";
import { aRun, aSettledRun } from "../../testing/samples";
import { backend, onCommand, refuse } from "../../testing/script";
import { QuitDialog } from "./QuitDialog";

const DAY = 86_400_000;

test("a quit that harms nothing does not ask", async () => {
  onCommand("previewQuit", () => ({ harmed: [], resuming: 2, keptFor: DAY }));
  draw(<QuitDialog />);
  requestQuit();
  await waitFor(() => expect(backend.quit).toHaveBeenCalledExactlyOnceWith("endWork"));
  expect(screen.queryByText("Quit Taskwatch?")).toBeNull();
});

test("it names what a quit would harm, until that has ended", async () => {
  const run = aRun();
  feed({ runs: [run] });
  onCommand("previewQuit", () => ({
    harmed: [{ run, effect: "interrupted" }],
    resuming: 2,
    keptFor: DAY,
  }));
  draw(<QuitDialog />);
  requestQuit();
  await screen.findByText("Interrupted, and may still take effect");
  screen.getByText("2 runs will resume at the next start.");
  expect(screen.queryByRole("button", { name: "Quit and keep work" })).toBeNull();

  onCommand("previewQuit", () => ({ harmed: [], resuming: 2, keptFor: DAY }));
  feed({ runs: [aSettledRun({ revision: run.revision + 1 })] });
  await screen.findByText("No run would be harmed.");
  expect(backend.quit).not.toHaveBeenCalled();
});

test("when the engine cannot tell, the person is asked and can still quit", async () => {
  onCommand("previewQuit", () => refuse("The database cannot be read."));
  const { user } = draw(<QuitDialog />);
  requestQuit();
  await screen.findByText("The database cannot be read.");
  await user.click(screen.getByRole("button", { name: "Quit and end work" }));
  expect(backend.quit).toHaveBeenCalledExactlyOnceWith("endWork");
});

test("keeping work is offered first, with what keeps running and for how long", async () => {
  const harmed = [aRun({ canBeKept: true }), aRun({ id: "web", tool: "fetch" })].map((run) => ({
    run,
    effect: "interrupted" as const,
  }));
  onCommand("previewQuit", () => ({ harmed, resuming: 0, keptFor: DAY }));
  const { user } = draw(<QuitDialog />);
  requestQuit();
  const kept = await screen.findByText(/^1 run can keep running for up to 24 hours\./);
  expect(kept.nextElementSibling?.textContent).toMatch(/^deploy.*If you end it: interrupted/);
  const lost = screen.getByText(/^1 run would not survive a quit\./);
  expect(lost.nextElementSibling?.textContent).toMatch(/^fetch.*Interrupted/);

  await user.keyboard("{Enter}");
  expect(backend.quit).toHaveBeenCalledExactlyOnceWith("keepWork");
});
