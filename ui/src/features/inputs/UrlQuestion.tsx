// A question that sends the person to an address.

import { ExternalLink } from "lucide-react";
import { type InputView, openInputUrl, type Question } from "../../backend";
import { Callout } from "../../shared/components/Callout";
import { ErrorNote } from "../../shared/components/ErrorNote";
import { useAction } from "../../shared/hooks/useAction";
import { copy } from "../../state/clipboard";
import { splitAtHost } from "./address";
import { AnswerLayout, type Choice, DECLINE } from "./answer/AnswerLayout";
import { useDraft } from "./answer/drafts";
import { Message } from "./answer/Message";
import { useArmed } from "./answer/useArmed";

type Props = Extract<Question, { kind: "url" }> & { input: InputView };

export function UrlQuestion({ input, message, url, host, punycode, insecure }: Props) {
  const [opened, setOpened] = useDraft(input.id, () => false);
  const armed = useArmed();
  const { error, perform } = useAction();
  const [before, after] = splitAtHost(url, host);
  const open = () => openInputUrl(input.id).then(() => setOpened(true));
  const proceed: Choice = {
    label: "Continue",
    primary: opened,
    answer: () => ({ type: "accept", content: null }),
  };

  return (
    <AnswerLayout input={input} choices={[DECLINE, proceed]}>
      <Message text={message} />
      {/* The host comes first, since a long user name could push it out of sight. */}
      <p className="dim">
        It sends you to <strong className="host">{host}</strong>
      </p>
      {punycode && (
        <Callout tone="warn">
          This host is written in punycode, and may imitate another name.
        </Callout>
      )}
      {insecure && (
        <Callout tone="warn">
          This address is plain HTTP. Others may read what you enter there.
        </Callout>
      )}
      <p className="block mono address">
        {before}
        <strong>{host}</strong>
        {after}
      </p>
      <div className="row">
        <button
          type="button"
          className={opened ? "row" : "row primary"}
          aria-disabled={!armed}
          onClick={() => armed && perform(open)}
        >
          <ExternalLink />
          {opened ? "Open again" : "Open in browser"}
        </button>
        <button type="button" onClick={() => copy(url, "address")}>
          Copy address
        </button>
        <span className="hint">Continue once you are done there.</span>
      </div>
      <ErrorNote error={error} />
    </AnswerLayout>
  );
}
