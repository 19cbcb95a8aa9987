// A server's OAuth client as it is typed, and as the engine takes it.

import type { OAuthSettings } from "../../backend";

export type OAuthDraft = {
  clientId: string;
  clientSecret: string;
  clientMetadataUrl: string;
  scopes: string;
  callbackPort: string;
  privateIssuer: boolean;
};

export function startOAuth(oauth?: OAuthSettings): OAuthDraft {
  return {
    clientId: oauth?.clientId ?? "",
    clientSecret: oauth?.clientSecret ?? "",
    clientMetadataUrl: oauth?.clientMetadataUrl ?? "",
    scopes: oauth?.scopes.join(" ") ?? "",
    callbackPort: oauth?.callbackPort?.toString() ?? "",
    privateIssuer: oauth?.privateIssuer ?? false,
  };
}

/** The engine splits the scopes, and drops what is blank. */
export function toOAuth(draft: OAuthDraft): OAuthSettings {
  const port = draft.callbackPort.trim();
  if (!/^\d{0,5}$/.test(port) || Number(port) > 65535) {
    throw new Error("Callback port: enter a whole number up to 65535.");
  }
  return { ...draft, scopes: [draft.scopes], callbackPort: Number(port) || null };
}
