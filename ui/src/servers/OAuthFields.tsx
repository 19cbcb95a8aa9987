// What a sign-in needs where the server does not let Taskwatch register itself.

import type { OAuthSettings } from "../backend";
import { Disclosure } from "../components/Disclosure";
import { TextField, Tick } from "../components/fields";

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

type Props = { draft: OAuthDraft; onChange: (draft: OAuthDraft) => void };

export function OAuthFields({ draft, onChange }: Props) {
  const text = (key: Exclude<keyof OAuthDraft, "privateIssuer">) => ({
    mono: true,
    value: draft[key],
    onChange: (value: string) => onChange({ ...draft, [key]: value }),
  });
  return (
    <Disclosure title="OAuth client">
      <p className="hint">Most servers need none of this: Taskwatch registers itself.</p>
      <div className="pair">
        <TextField label="Client id" {...text("clientId")} />
        <TextField label="Client secret" hint="Kept in the keyring." {...text("clientSecret")} />
      </div>
      <div className="pair">
        <TextField label="Extra scopes" {...text("scopes")} />
        <TextField
          label="Callback port"
          hint="In http://127.0.0.1:PORT/callback"
          {...text("callbackPort")}
        />
      </div>
      <TextField label="Client metadata URL" {...text("clientMetadataUrl")} />
      <Tick
        label="The issuer is on a private network"
        value={draft.privateIssuer}
        onChange={(privateIssuer) => onChange({ ...draft, privateIssuer })}
      />
    </Disclosure>
  );
}
