// Changes a server. A change leaves alone whatever was saved elsewhere meanwhile.

import { execute, type ServerSettings, type ServerView } from "../backend";

/** `seen` is the server as the person saw it. */
export function editServer(seen: ServerView, part: Partial<ServerSettings>): Promise<ServerView> {
  const { id: server, settings: from } = seen;
  return execute({ type: "editServer", server, from, to: { ...from, ...part } });
}
