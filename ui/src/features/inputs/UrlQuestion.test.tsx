import { expect, test } from "vitest";
import { armed, draw } from "../../testing/page";
import { anInput } from "../../testing/samples";
import { backend, onCommand, sent } from "../../testing/script";
import { UrlQuestion } from "./UrlQuestion";

const VISIT = {
  kind: "url",
  message: "Connect first",
  url: "https://shop.invalid/connect",
  host: "shop.invalid",
  punycode: false,
  insecure: false,
} as const;

test.each([
  ["Continue", "accept"],
  ["Cancel request", "cancel"],
])("%s answers with %s, and opens nothing", async (label, type) => {
  onCommand("answer", () => null);
  const { user, container } = draw(
    <UrlQuestion input={anInput("visit", 0, { question: VISIT })} {...VISIT} />,
  );
  expect(container.textContent).toContain(`It sends you to shop.invalid${VISIT.url}`);

  await user.click(await armed(label));

  expect(sent("answer")).toMatchObject([{ input: "visit", answer: { type } }]);
  expect(backend.openInputUrl).not.toHaveBeenCalled();
});
