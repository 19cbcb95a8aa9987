import { act, fireEvent, screen, waitFor } from "@testing-library/react";
import { expect, onTestFinished, test } from "vitest";
import type { ServerSettings, ServerView } from "../../backend";
import { useNotices } from "../../state/notices";
import { chooseServerTab } from "../../state/serverTab";
import { button, draw } from "../../testing/page";
import { aServer } from "../../testing/samples";
import { backend, onCommand, refuse, sent } from "../../testing/script";
import { ServerPane } from "./ServerPane";

const FILE = "/srv/shop/server.py";
const OLD_CODE = "The server still runs its old code";

const page = (server: ServerView) => <ServerPane server={server} approvalTab={() => null} />;

function running(settings: Partial<ServerSettings> = {}): ServerView {
  const transport = { type: "stdio" as const, command: "python", args: [FILE], env: [], cwd: null };
  return {
    ...aServer({ transport, ...settings }),
    status: { type: "connected", protocol: "2026-07-28", software: null, capabilities: [] },
    connectedAt: 0,
  };
}

function open(server: ServerView, editedFile: string | null = null) {
  onCommand("listTools", () => []);
  onCommand("getToolChanges", () => null);
  onCommand("findEditedFile", () => editedFile);
  onCommand("editServer", () => server);
  onTestFinished(() => chooseServerTab("Tools"));
  return draw(page(server));
}

test("Restart on every change watches the edited file, and the note gives way", async () => {
  const { settings } = running();
  const { user, rerender, container } = open(running(), FILE);
  await screen.findByText(OLD_CODE);

  await user.click(button("Restart on every change"));

  expect(sent("editServer")).toMatchObject([
    { from: settings, to: { ...settings, watch: [FILE] } },
  ]);
  rerender(page(running({ watch: [FILE] })));
  expect(screen.queryByText(OLD_CODE)).toBeNull();
  expect(container.textContent).toContain("Restarts on a change to server.py");
});

test("a file that cannot be watched says why, and the note stays", async () => {
  const { user } = open(running(), FILE);
  onCommand("editServer", () => refuse("The file is gone."));
  await user.click(await screen.findByRole("button", { name: "Restart on every change" }));
  await waitFor(() =>
    expect(useNotices.getState().notices).toMatchObject([{ text: "The file is gone." }]),
  );
  screen.getByText(OLD_CODE);
});

test("an edit is noticed when the person comes back to the window", async () => {
  open(running());
  await screen.findByText("This server offers no tools");
  expect(screen.queryByText(OLD_CODE)).toBeNull();

  onCommand("findEditedFile", () => FILE);
  fireEvent(window, new Event("focus"));

  await screen.findByText(FILE);
});

test("a folder is added to the roots as they were seen when the choosing began", async () => {
  const { user, rerender } = open(running());
  let pick = (_folder: string) => {};
  backend.pickFolder.mockReturnValue(
    new Promise((resolve) => {
      pick = resolve;
    }),
  );
  await user.click(screen.getByRole("tab", { name: "Roots" }));
  await user.click(button("Add folder…"));

  rerender(page(running({ roots: ["/srv/other"] })));
  screen.getByText("/srv/other");
  await act(async () => pick("/srv/chosen"));

  expect(sent("editServer")).toMatchObject([
    { from: { roots: [] }, to: { roots: ["/srv/chosen"] } },
  ]);
});

test("a server that cannot be started has failed, and says why", async () => {
  const message = "The command no-such-program was not found.";
  onCommand("listTools", () => refuse(message, "unreachable"));
  draw(page({ ...aServer(), status: { type: "failed", message } }));
  expect((await screen.findByRole("alert")).textContent).toContain(message);
  expect(screen.getByRole("status").textContent).toBe("Failed");
});
