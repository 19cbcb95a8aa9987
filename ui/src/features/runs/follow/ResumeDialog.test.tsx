import { screen } from "@testing-library/react";
import { expect, test } from "vitest";
import { button, choose, draw, feed } from "../../../testing/page";
import { aServer } from "../../../testing/samples";
import { ResumeDialog } from "./ResumeDialog";

test("a header stays in sight when a process is chosen, so that it can be removed", async () => {
  feed({ servers: [aServer({ name: "sample", transport: { type: "sample" } })] });
  const { user } = draw(<ResumeDialog />);
  await user.click(screen.getByText("Advanced"));
  await user.click(await screen.findByRole("button", { name: "Add header" }));
  await user.type(screen.getByLabelText("Header 1 name"), "X-Team");

  await choose(user, "Server", "sample");

  await user.click(button("Remove header 1"));
  expect(screen.queryByRole("button", { name: "Add header" })).toBeNull();
});
