import { screen } from "@testing-library/react";
import { Copy } from "lucide-react";
import type { ReactNode } from "react";
import { describe, expect, test } from "vitest";
import { draw } from "../../testing/page";
import { Dialog } from "./Dialog";
import { IconButton } from "./IconButton";
import { MenuButton } from "./Menu";
import { Select } from "./Select";
import { Tips } from "./Tip";

const ignore = () => {};

const POPUPS = [
  {
    role: "menu",
    gesture: "click",
    control: <MenuButton label="Control" items={[{ icon: Copy, title: "Copy", act: ignore }]} />,
  },
  {
    role: "listbox",
    gesture: "click",
    control: <Select aria-label="Control" options={[["a", "A"]]} value="a" onChange={ignore} />,
  },
  {
    role: "tooltip",
    gesture: "hover",
    control: <IconButton icon={Copy} label="Control" onClick={ignore} />,
  },
] as const;

const TIPS = <Tips />;

/** The places are in the order of the document. An element that is given again is not redrawn. */
function Page(places: { pane?: ReactNode; question?: ReactNode; quit?: ReactNode }) {
  const dialog = (label: string, content: ReactNode) =>
    content && (
      <Dialog label={label} onClose={ignore}>
        {content}
      </Dialog>
    );
  return (
    <>
      {places.pane}
      {dialog("Question", places.question)}
      {dialog("Quit", places.quit)}
      {TIPS}
    </>
  );
}

describe.each(POPUPS)("a $role", ({ role, gesture, control }) => {
  test("opens on the page after the dialog that covered its control has closed", async () => {
    const { user, rerender } = draw(<Page quit="Quit?" />);
    rerender(<Page pane={control} quit="Quit?" />);
    rerender(<Page pane={control} />);

    await user[gesture](screen.getByLabelText("Control"));

    expect((await screen.findByRole(role)).closest("dialog")).toBeNull();
  });

  test("opens in the dialog that was opened last, wherever that is in the document", async () => {
    const { user, rerender } = draw(<Page quit="Quit?" />);
    rerender(<Page question={control} quit="Quit?" />);

    await user[gesture](screen.getByLabelText("Control"));

    const layer = (await screen.findByRole(role)).closest("dialog");
    expect(layer?.getAttribute("aria-label")).toBe("Question");
  });
});
