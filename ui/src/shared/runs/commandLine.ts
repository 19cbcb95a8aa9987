// A run as a line for a POSIX shell that makes the same call.

import type { Call, RunOptions } from "../../backend";
import { shellWord } from "../text/shell";
import { writeSpan } from "../text/time";
import { escapeUnseen } from "../text/unseen";

/** A terminal would act on these, or hide them, whatever the quotes. */
const CONTROL = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/u;
/** Characters. Linux refuses an argument of 128 KiB. */
const LONGEST_ARGUMENT = 30_000;

type Parts = { server: string; call: Call; options: RunOptions; home: string | null };

/** `variables` are those that stand in for secrets. Throws if a name cannot be pasted safely. */
export function commandLine({ server, call, options, home }: Parts) {
  const variables = new Set<string>();
  const withoutSecrets = (value: string) =>
    value.replace(/\$\{secret:([^}]*)\}/g, (_, slot: string) => {
      const name = slot.toUpperCase().replace(/\W/g, "_");
      variables.add(name);
      return `\${env:${name}}`;
    });
  const span = (millis: number | null) => writeSpan(millis).replaceAll(" ", "");
  // The engine's JSON is compact, so it has unseen characters only in strings.
  const args = escapeUnseen(call.arguments);
  const isPiped = args.length > LONGEST_ARGUMENT;

  const flags = [
    option("args", isPiped ? "@-" : args === "{}" ? "" : args),
    option("task", call.task === "prefer" ? "" : call.task),
    option("task-ttl", span(call.taskTtl)),
    option("timeout", span(options.limits.timeout)),
    option("deadline", span(options.limits.deadline)),
    ...options.headers.map(({ name, value }) =>
      option("header", `${name}: ${withoutSecrets(value)}`),
    ),
    option("context", escapeUnseen(options.context ?? "")),
  ];
  const names = [server, call.tool];
  const words = [
    isPiped && `printf %s ${word(args)} |`,
    home && `TASKWATCH_HOME=${word(home)}`,
    "taskwatch run",
    ...(names.some((name) => name.startsWith("-"))
      ? [...flags, "--", ...names.map(word)]
      : [...names.map(word), ...flags]),
  ];
  return { line: words.filter(Boolean).join(" "), variables: [...variables] };
}

/** Nothing for an empty value. One that starts with a hyphen would be taken for an option. */
function option(name: string, value: string): string {
  return value && `--${name}${value.startsWith("-") ? "=" : " "}${word(value)}`;
}

function word(text: string): string {
  if (CONTROL.test(text)) {
    throw new Error(
      "A name or header of this run has a control character, so its command line would not be safe to paste.",
    );
  }
  return shellWord(text);
}
