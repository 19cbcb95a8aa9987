// The lists in a server's form: watched paths, variables and headers.

import { screen, waitFor } from "@testing-library/react";
import { expect, test } from "vitest";
import type { ServerSettings } from "../../backend";
import { button, draw } from "../../testing/page";
import { aServer } from "../../testing/samples";
import { backend, onCommand, refuse, sent } from "../../testing/script";
import { ServerDialog } from "./ServerDialog";

const SECRET = "tangerine-4f1c9a77";
const transport = { type: "stdio" as const, command: "serve", args: [], env: [], cwd: null };

function edit(settings: Partial<ServerSettings>) {
  onCommand("listServerUsers", () => []);
  onCommand("splitCommand", ({ line }) => [line]);
  onCommand("editServer", ({ to }) => aServer(to));
  return draw(<ServerDialog server={aServer(settings)} />).user;
}

async function expectSaved(settings: object) {
  await waitFor(() => expect(sent("editServer").at(-1)?.to).toMatchObject(settings));
}

const watched = () =>
  screen
    .queryAllByRole<HTMLInputElement>("textbox", { name: /^Watched path/ })
    .map((it) => it.value);

test("Watch a folder… adds the picked folder once, and nothing if none is picked", async () => {
  const user = edit({ transport, watch: ["/srv/shop/server.py"] });
  for (const picked of [null, "/srv/shop/lib", "/srv/shop/lib"]) {
    backend.pickFolder.mockResolvedValueOnce(picked);
    await user.click(button("Watch a folder…"));
  }
  const watch = ["/srv/shop/server.py", "/srv/shop/lib"];
  expect(watched()).toEqual(watch);
  expect(sent("editServer")).toEqual([]);

  await user.click(button("Save"));
  await expectSaved({ watch });
});

test("a watched path is typed or removed, and a blank one is not saved", async () => {
  const user = edit({ transport, watch: ["/srv/old"] });
  await user.click(button("Type a path"));
  await user.type(screen.getByLabelText("Watched path 2"), "/srv/new");
  await user.click(button("Remove watched path 1"));
  await user.click(button("Type a path"));
  expect(watched()).toEqual(["/srv/new", ""]);

  await user.click(button("Save"));
  await expectSaved({ watch: ["/srv/new"] });
});

test("only a command can be watched", async () => {
  const user = edit({});
  expect(screen.queryByRole("button", { name: "Watch a folder…" })).toBeNull();
  await user.click(button("Command"));
  button("Watch a folder…");
});

test("a variable is saved as it was typed", async () => {
  const user = edit({ transport });
  await user.click(button("Add variable"));
  await user.type(screen.getByLabelText("Variable 1 name"), "API_TOKEN");
  await user.type(screen.getByLabelText("Variable 1 value"), SECRET);
  await user.click(button("Save"));
  await expectSaved({ transport: { env: [{ name: "API_TOKEN", value: SECRET }] } });
});

test("a secret that is refused stays in its field, and a variable can take its place", async () => {
  const [refusal, variable] = ["The keyring is not available.", `\${env:TEAM_KEY}`];
  const user = edit({});
  onCommand("editServer", () => refuse(refusal, "keyring"));
  await user.click(button("Add header"));
  await user.type(screen.getByLabelText("Header 1 name"), "X-Team");
  const value = screen.getByLabelText("Header 1 value");
  await user.type(value, SECRET);
  await user.click(screen.getByRole("checkbox", { name: "Secret" }));
  await user.click(button("Save"));
  await screen.findByText(refusal);
  expect(value).toHaveProperty("value", SECRET);

  await user.clear(value);
  await user.paste(variable);
  await user.click(button("Save"));
  await expectSaved({
    transport: { headers: [{ name: "X-Team", value: variable, secret: true }] },
  });
});
