// Saves a server and makes it known to the page at once.

import { execute, type ServerId, type ServerView } from "../backend";
import { rememberServer } from "../state/engine";
import { type SettingsDraft, toSettings } from "./settings";

export async function saveServer(id: ServerId | null, draft: SettingsDraft): Promise<ServerView> {
  const server = await execute({ type: "saveServer", id, settings: toSettings(draft) });
  rememberServer(server);
  return server;
}
