// The names of saved calls. No two are alike, since saving under a name replaces its call.

type Named = { name: string };

/** The engine keeps a name with single spaces. It goes by Unicode, which `\s` does not. */
export function findNamed<Call extends Named>(calls: Call[], typed: string): Call | undefined {
  const wanted = typed.match(/\P{White_Space}+/gu)?.join(" ");
  return calls.find(({ name }) => name === wanted);
}

export function freeName(calls: Named[], wanted: string): string {
  for (let number = 1; ; number++) {
    const name = number === 1 ? wanted : `${wanted} ${number}`;
    if (!findNamed(calls, name)) return name;
  }
}
