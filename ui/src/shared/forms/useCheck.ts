// Has the engine check a form as it is filled in, and decides when its problems are shown.

import { useCallback, useEffect, useState } from "react";
import type { FieldProblem } from "../../backend";
import { execute, toFailure } from "../../backend";

/** The check waits this many milliseconds, so that no problem shows halfway through a word. */
const PAUSE = 250;

type Check = (text: string) => Promise<FieldProblem[]>;

/** `check` must be memoized. `unreadable` are the problems that the page found itself. */
export function useCheck(check: Check, text: string, unreadable: FieldProblem[]) {
  const [found, setFound] = useState<FieldProblem[]>([]);
  const [attempts, setAttempts] = useState(0);

  useEffect(() => {
    let current = true;
    const timer = setTimeout(async () => {
      const problems = await problemsOf(check, text);
      if (current) setFound(problems);
    }, PAUSE);
    return () => {
      current = false;
      clearTimeout(timer);
    };
  }, [check, text]);

  /** Whether the form can be sent as it is now. If not, every problem is shown. */
  async function passes(): Promise<boolean> {
    const problems = await problemsOf(check, text);
    setFound(problems);
    const passed = problems.length + unreadable.length === 0;
    if (!passed) setAttempts((count) => count + 1);
    return passed;
  }

  useEffect(() => {
    if (attempts === 0) return;
    const problem = document.querySelector("dialog[open] .problem");
    const field = problem?.closest(".field");
    field?.querySelector<HTMLElement>("input, .select, textarea")?.focus();
    (field ?? problem)?.scrollIntoView({ block: "nearest" });
  }, [attempts]);

  const others = found.filter(({ pointer }) => unreadable.every((it) => it.pointer !== pointer));
  return { problems: [...unreadable, ...others], attempted: attempts > 0, passes };
}

/** Checks a call's arguments against its tool's schema. */
export function useArgumentsCheck(schema: string, text: string, unreadable: FieldProblem[] = []) {
  const check = useCallback(
    (text: string) => execute({ type: "checkArguments", schema, arguments: text }),
    [schema],
  );
  return useCheck(check, text, unreadable);
}

async function problemsOf(check: Check, text: string): Promise<FieldProblem[]> {
  try {
    return await check(text);
  } catch (thrown) {
    const { code, message } = toFailure(thrown);
    // Anything else, such as a broken schema, is not the person's to mend. Sending will tell.
    return code === "invalid_input" ? [{ pointer: "", message }] : [];
  }
}
