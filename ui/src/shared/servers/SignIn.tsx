// Signing in to a server through the system's browser.

import { useRef, useState } from "react";
import {
  beginSignIn,
  execute,
  type Failure,
  type ServerId,
  type ServerView,
  toFailure,
} from "../../backend";
import { useServer } from "../../state/engine";
import { notify } from "../../state/notices";
import { Callout } from "../components/Callout";
import { Disclosure } from "../components/Disclosure";
import { ErrorNote } from "../components/ErrorNote";
import { LongText } from "../components/LongText";

/** Shows nothing unless the server has asked for a sign-in. */
export function SignInOffer({ id }: { id: ServerId }) {
  const server = useServer(id);
  return server?.signIn === "needed" ? <Offer key={id} server={server} /> : null;
}

function Offer({ server }: { server: ServerView }) {
  const [address, setAddress] = useState<string>();
  const [error, setError] = useState<Failure>();
  // A closed tab never comes back, so the button stays, and only the latest try is heard.
  const latest = useRef(0);

  async function signIn() {
    const attempt = ++latest.current;
    setError(undefined);
    try {
      setAddress(await beginSignIn(server.id));
      await execute({ type: "awaitSignIn", server: server.id });
      notify(`Signed in to ${server.settings.name}.`);
    } catch (thrown) {
      if (attempt !== latest.current) return;
      setError(toFailure(thrown));
      setAddress(undefined);
    }
  }

  const button = (
    <button type="button" className={address ? undefined : "primary"} onClick={signIn}>
      {address ? "Start again" : "Sign in"}
    </button>
  );
  return (
    <>
      <Callout tone="ask" actions={button}>
        <strong>{address ? "Finish in your browser" : "The server wants you to sign in"}</strong>
        {address ? (
          <Disclosure title="No browser opened?">
            <LongText text={address} mono />
          </Disclosure>
        ) : (
          <p className="dim">Runs that are waiting go on once you have.</p>
        )}
      </Callout>
      <ErrorNote error={error} />
    </>
  );
}
