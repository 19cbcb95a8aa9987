import { screen, waitFor } from "@testing-library/react";
import { expect, test } from "vitest";
import { requestQuit } from "../state/quit";
import { draw, feed } from "../testing/page";
import { aRun, aSettledRun } from "../testing/samples";
import { backend, onCommand, refuse } from "../testing/script";
import { QuitDialog } from "./QuitDialog";

test("a quit that harms nothing does not ask", async () => {
  onCommand("previewQuit", () => ({ harmed: [], resuming: 2 }));
  draw(<QuitDialog />);
  requestQuit();
  await waitFor(() => expect(backend.quit).toHaveBeenCalledOnce());
  expect(screen.queryByText("Quit Taskwatch?")).toBeNull();
});

test("it names what a quit would harm, until that has ended", async () => {
  const run = aRun();
  feed({ runs: [run] });
  onCommand("previewQuit", () => ({ harmed: [{ run, effect: "interrupted" }], resuming: 2 }));
  draw(<QuitDialog />);
  requestQuit();
  await screen.findByText("Interrupted, and may still take effect");
  screen.getByText("2 runs will resume at the next start.");

  onCommand("previewQuit", () => ({ harmed: [], resuming: 2 }));
  feed({ runs: [aSettledRun({ revision: run.revision + 1 })] });
  await screen.findByText("No run would be harmed.");
  expect(backend.quit).not.toHaveBeenCalled();
});

test("when the engine cannot tell, the person is asked and can still quit", async () => {
  onCommand("previewQuit", () => refuse("The database cannot be read."));
  const { user } = draw(<QuitDialog />);
  requestQuit();
  await screen.findByText("The database cannot be read.");
  await user.click(screen.getByRole("button", { name: "Quit Taskwatch" }));
  expect(backend.quit).toHaveBeenCalledOnce();
});
