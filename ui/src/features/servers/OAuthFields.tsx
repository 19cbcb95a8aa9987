// What a sign-in needs where the server does not let Taskwatch register itself.

import { Disclosure } from "../../shared/components/Disclosure";
import { fieldsOf, TextField, Tick } from "../../shared/components/fields";
import type { OAuthDraft } from "./oauth";

type Props = { draft: OAuthDraft; onChange: (draft: OAuthDraft) => void };

export function OAuthFields({ draft, onChange }: Props) {
  const field = fieldsOf(draft, (part) => onChange({ ...draft, ...part }));
  return (
    <Disclosure title="OAuth client">
      <p className="hint">Most servers need none of this: Taskwatch registers itself.</p>
      <div className="pair">
        <TextField label="Client id" mono {...field("clientId")} />
        <TextField
          label="Client secret"
          hint="Kept in the keyring."
          mono
          secret
          {...field("clientSecret")}
        />
      </div>
      <div className="pair">
        <TextField label="Extra scopes" mono {...field("scopes")} />
        <TextField
          label="Callback port"
          hint="In http://127.0.0.1:PORT/callback"
          mono
          {...field("callbackPort")}
        />
      </div>
      <TextField label="Client metadata URL" mono {...field("clientMetadataUrl")} />
      <Tick label="The issuer is on a private network" {...field("privateIssuer")} />
    </Disclosure>
  );
}
