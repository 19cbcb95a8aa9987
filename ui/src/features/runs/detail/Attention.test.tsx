import { screen } from "@testing-library/react";
import { expect, test } from "vitest";
import { useAction } from "../../../shared/hooks/useAction";
import { draw } from "../../../testing/page";
import { aDetail, aSettledRun } from "../../../testing/samples";
import { Attention } from "./Attention";

function Failed() {
  const error = {
    code: "server_error",
    message: "Could not lock orders",
    rpcCode: -32603,
    detail: null,
  } as const;
  const detail = aDetail(aSettledRun({}, { state: "failed", error }));
  return <Attention detail={detail} events={[]} action={useAction()} />;
}

test("a failure says why, and has the server's code under Details", () => {
  draw(<Failed />);
  const note = screen.getByRole("alert");
  expect(note.textContent).toMatch(/^Could not lock orders/);
  expect(note.querySelector("details")?.textContent).toBe("DetailsJSON-RPC error -32603");
});
