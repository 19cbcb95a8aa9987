// Saves the server form.

import { execute, type ServerView } from "../../backend";
import { rememberServer } from "../../state/engine";
import { editServer } from "../../state/servers";
import { type SettingsDraft, startSettings, toSettings } from "./settings";

/** Makes it known to the page at once. */
export async function addServer(draft: SettingsDraft): Promise<ServerView> {
  const server = await execute({ type: "saveServer", id: null, settings: await toSettings(draft) });
  rememberServer(server);
  return server;
}

export async function saveDraft(seen: ServerView, draft: SettingsDraft): Promise<ServerView> {
  // The form respells some values, which must not count as edits.
  const settings = await toSettings(startSettings(seen.settings));
  return editServer({ ...seen, settings }, await toSettings(draft));
}
