// A run as a line for a shell that makes the same call.

import type { Call, RunOptions } from "../../backend";
import { powerShellString, powerShellWord, shellWord } from "../text/shell";
import { writeSpan } from "../text/time";
import { escapeUnseen } from "../text/unseen";

/** A terminal would act on these, or hide them, whatever the quotes. */
const CONTROL = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/u;

type Syntax = {
  /** Arguments with more characters than this go through a pipe. */
  longestArgument: number;
  word: (text: string) => string;
  /** Gives what stands before the command, to set its data folder and to write to its stdin. */
  prefix: (home: string | null, stdin: string | null) => (string | null)[];
};

const SHELLS = {
  posix: {
    // Linux refuses an argument of 128 KiB.
    longestArgument: 30_000,
    word: shellWord,
    prefix: (home, stdin) => [
      stdin && `printf %s ${shellWord(stdin)} |`,
      home && `TASKWATCH_HOME=${shellWord(home)}`,
    ],
  },
  powerShell: {
    // Windows refuses a whole line of 32,767 characters, in which each quote counts twice.
    longestArgument: 10_000,
    word: powerShellWord,
    prefix: (home, stdin) => [
      home && `$env:TASKWATCH_HOME = ${powerShellString(home)};`,
      stdin && `${powerShellString(stdin)} |`,
    ],
  },
} satisfies Record<string, Syntax>;

type Parts = { server: string; call: Call; options: RunOptions; home: string | null };

/** `variables` are those that stand in for secrets. Throws if a name cannot be pasted safely. */
export function commandLine(
  { server, call, options, home }: Parts,
  shell: keyof typeof SHELLS = "posix",
) {
  const { longestArgument, word, prefix } = SHELLS[shell];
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
  const isPiped = args.length > longestArgument;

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
  ].filter(([, value]) => value !== "");
  const names = [server, call.tool];
  refuseControl([home ?? "", ...names, ...flags.flat()]);
  const spelledFlags = flags.map(([name, value]) =>
    // A value of its own that starts with a hyphen would be taken for an option.
    value.startsWith("-") ? word(`--${name}=${value}`) : `--${name} ${word(value)}`,
  );
  const words = [
    ...prefix(home, isPiped ? args : null),
    "taskwatch run",
    ...(names.some((name) => name.startsWith("-"))
      ? [...spelledFlags, ...["--", ...names].map(word)]
      : [...names.map(word), ...spelledFlags]),
  ];
  return { line: words.filter(Boolean).join(" "), variables: [...variables] };
}

function option(name: string, value: string) {
  return [name, value] as const;
}

function refuseControl(texts: string[]) {
  if (texts.some((text) => CONTROL.test(text))) {
    throw new Error(
      "A name or header of this run has a control character, so its command line would not be safe to paste.",
    );
  }
}
