// The policies and rules that decide in the person's place.

import { useQuery } from "@tanstack/react-query";
import { useMemo, useRef } from "react";
import { execute, type Rule } from "../../backend";
import { Empty } from "../../shared/components/Empty";
import { ErrorNote } from "../../shared/components/ErrorNote";
import { Facts } from "../../shared/components/Facts";
import { LongText } from "../../shared/components/LongText";
import { withValues } from "../../shared/forms/fields";
import { useAction } from "../../shared/hooks/useAction";
import { useNow } from "../../shared/hooks/useNow";
import { CallArguments } from "../../shared/json/CallArguments";
import { FOLLOWS_USE } from "../../shared/policies/lastUse";
import { PolicyList } from "../../shared/policies/PolicyList";
import { clip, shortId } from "../../shared/text/text";
import { formatMoment, formatSpan } from "../../shared/text/time";
import { useServer } from "../../state/engine";
import { useLibrary } from "../../state/library";
import { describeAnswer, describeQuestion } from "./words";
import "./rules.css";

export function RulesPane() {
  const { rules } = useLibrary();
  const isInForce = (rule: Rule) => rule.expiresAt === null || rule.expiresAt > Date.now();
  const inForce = rules.filter(isInForce);
  const now = useNow(inForce.some((rule) => rule.expiresAt !== null));
  const heading = useRef<HTMLHeadingElement>(null);
  const { data: uses } = useQuery({
    queryKey: ["ruleUses"],
    queryFn: () => execute({ type: "listRuleUses" }),
    meta: FOLLOWS_USE,
  });

  return (
    <>
      <header>
        <h1 ref={heading} className="rules-heading" tabIndex={-1}>
          Rules
        </h1>
      </header>
      <section className="stack rules">
        <div>
          <h2>Policies for agents' calls</h2>
          <p className="dim">
            A matching deny wins. Then policies on arguments come first, and among equals ask beats
            allow. With no match, the server's own setting decides.
          </p>
        </div>
        <PolicyList />
      </section>
      <section className="stack rules">
        <div>
          <h2>Standing answers</h2>
          <p className="dim">
            A rule answers for you when the same tool of the same server asks the very same
            question. Each use shows in the run's timeline.
          </p>
        </div>
        {inForce.length === 0 ? (
          <Empty title="No rules">
            To make one, tick “Answer this way again” when you answer a question.
          </Empty>
        ) : (
          <ul className="stack">
            {inForce.toReversed().map((rule) => (
              // The focus would be lost with the button that had it.
              <RuleCard
                key={rule.id}
                rule={rule}
                now={now}
                usedAt={uses?.[rule.id]}
                onRemoved={() => heading.current?.focus()}
              />
            ))}
          </ul>
        )}
      </section>
    </>
  );
}

type CardProps = { rule: Rule; now: number; usedAt?: number; onRemoved: () => void };

function RuleCard({ rule, now, usedAt, onRemoved }: CardProps) {
  const server = useServer(rule.server);
  const { error, perform } = useAction();
  const question = describeQuestion(rule.question);
  const schema = rule.question.kind === "form" ? rule.question.schema : null;
  // Without the form's fields, the values would stand under their keys rather than their titles.
  const { data: fields } = useQuery({
    queryKey: ["fields", schema],
    queryFn: async () =>
      schema === null ? [] : withValues(await execute({ type: "readFields", schema })),
  });
  const { verdict, details } = useMemo(() => describeAnswer(rule, fields ?? []), [rule, fields]);
  const remove = () => execute({ type: "removeRule", rule: rule.id }).then(onRemoved);
  const lasts =
    rule.expiresAt === null ? "Until removed" : `${formatSpan(rule.expiresAt - now)} more`;

  return (
    <li className="rule stack">
      <div className="row">
        <h3 className="grow clamp">{clip(question, 600)}</h3>
        <button
          type="button"
          className="start"
          aria-label={`Remove the rule for ${clip(rule.tool, 80)}`}
          onClick={() => perform(remove)}
        >
          Remove
        </button>
      </div>
      {rule.question.kind === "call" && <CallArguments json={rule.question.arguments} />}
      <div>
        <strong>{verdict}</strong>
        {details.length > 0 && <LongText text={details.join("\n")} />}
      </div>
      <Facts
        facts={{
          Server: server?.settings.name,
          Tool: clip(rule.tool, 200),
          Lasts: <span className="figure">{lasts}</span>,
          "Last used": usedAt ? formatMoment(usedAt) : "Not yet",
          Id: <code>{shortId(rule.id)}</code>,
        }}
      />
      <ErrorNote error={error} />
    </li>
  );
}
