// One shape for whatever went wrong, in the engine or in the page.

import type { Error as Failure } from "./bindings";

export function toFailure(thrown: unknown): Failure {
  if (typeof thrown === "object" && thrown !== null && "code" in thrown && "detail" in thrown) {
    return thrown as Failure;
  }
  const message = thrown instanceof Error ? thrown.message : String(thrown);
  return { code: "internal", message, rpcCode: null, detail: null };
}
