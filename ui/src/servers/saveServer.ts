// Adds and changes servers. A change leaves alone whatever was saved elsewhere meanwhile.

import { execute, type ServerSettings, type ServerView } from "../backend";
import { rememberServer } from "../state/engine";
import { type SettingsDraft, startSettings, toSettings } from "./settings";

/** Makes it known to the page at once. */
export async function addServer(draft: SettingsDraft): Promise<ServerView> {
  const server = await execute({ type: "saveServer", id: null, settings: toSettings(draft) });
  rememberServer(server);
  return server;
}

/** `seen` is the server as the person saw it. */
export function editServer(seen: ServerView, part: Partial<ServerSettings>): Promise<ServerView> {
  const { id: server, settings: from } = seen;
  return execute({ type: "editServer", server, from, to: { ...from, ...part } });
}

export function saveDraft(seen: ServerView, draft: SettingsDraft): Promise<ServerView> {
  // The form respells some values, which must not count as edits.
  const settings = toSettings(startSettings(seen.settings));
  return editServer({ ...seen, settings }, toSettings(draft));
}
