import { screen, waitFor } from "@testing-library/react";
import { expect, test } from "vitest";
import { useNavigation } from "../../state/navigation";
import { draw } from "../../testing/page";
import { aServer } from "../../testing/samples";
import { onCommand, refuse, sent } from "../../testing/script";
import { ServerDialog } from "./ServerDialog";

const save = () => screen.getByRole("button", { name: "Save" });

test("a pasted line fills in the form, but for a name that was typed", async () => {
  onCommand("parseServerLine", () => aServer().settings);
  onCommand("saveServer", ({ settings }) => aServer(settings));
  const { user } = draw(<ServerDialog />);
  await user.type(screen.getByLabelText("Name"), "mine");
  await user.click(screen.getByLabelText("Paste a line"));
  await user.paste("localhost/mcp");
  await screen.findByDisplayValue("http://localhost/mcp");
  await user.click(save());
  await waitFor(() =>
    expect(useNavigation.getState().view).toEqual({ type: "server", server: "server" }),
  );
  expect(sent("saveServer")).toMatchObject([
    { settings: { name: "mine", transport: aServer().settings.transport } },
  ]);
});

test("a refusal is shown, and nothing that was typed is lost", async () => {
  onCommand("saveServer", () => refuse("Another server has this name."));
  const { user } = draw(<ServerDialog />);
  await user.click(screen.getByRole("button", { name: "URL" }));
  await user.type(screen.getByRole("textbox", { name: "URL" }), "http://localhost/a");
  await user.click(screen.getByRole("button", { name: "Command" }));
  await user.click(screen.getByRole("button", { name: "URL" }));
  await user.click(save());
  await screen.findByText("Another server has this name.");
  expect(screen.getByRole("textbox", { name: "URL" })).toHaveProperty(
    "value",
    "http://localhost/a",
  );
});

test("an edit differs from what was seen only where it was changed, and keeps a saved secret", async () => {
  const headers = [{ name: "Authorization", value: `\${secret:header}`, secret: true }];
  const server = aServer({ transport: { type: "http", url: "http://localhost/mcp", headers } });
  onCommand("editServer", () => server);
  onCommand("listServerUsers", () => []);
  const { user } = draw(<ServerDialog server={server} />);
  expect(screen.getByText("Saved in the keyring")).toBeTruthy();
  await user.type(screen.getByLabelText("Name"), "-eu");
  await user.click(save());
  await waitFor(() => expect(sent("editServer")).toHaveLength(1));
  const [edit] = sent("editServer");
  expect(edit?.to).toEqual({ ...edit?.from, name: "releases-eu" });
  expect(edit?.to.transport).toEqual(server.settings.transport);
});

test("a command or a span that the engine cannot read is named, and nothing is saved", async () => {
  onCommand("splitCommand", ({ line }) =>
    line === "npx" ? ["npx"] : refuse("A quote is not closed."),
  );
  onCommand("readSpan", () => refuse("write a span of time."));
  const { user } = draw(
    <ServerDialog
      server={aServer({
        transport: { type: "stdio", command: "npx", args: [], env: [], cwd: null },
      })}
    />,
  );
  const command = screen.getByRole("textbox", { name: "Command" });
  await user.type(command, "'");
  await user.click(save());
  await screen.findByText("A quote is not closed.");

  await user.type(command, "{Backspace}");
  await user.click(screen.getByText("Advanced"));
  await user.type(await screen.findByLabelText("Deadline"), "soon");
  await user.click(save());
  await screen.findByText("Deadline: write a span of time.");
  expect(sent("editServer")).toEqual([]);
});
