// Runs in the page under test.

/**
 * The first enabled, visible element with that accessible name, within the top dialog if one is
 * open. Failing that, one whose name goes on after it, as "Channel required" does after "Channel".
 * With no match, the names that there are.
 */
function find(selector, wanted) {
  const isVisible = (element) =>
    element.getClientRects().length > 0 &&
    getComputedStyle(element).visibility === "visible" &&
    !element.closest("[inert], [aria-hidden=true]");
  const all = (root, query) => [...root.querySelectorAll(query)].filter(isVisible);
  const textOf = (elements) => elements.map((element) => element?.innerText ?? "").join(" ");
  const nameOf = (element) => {
    const labelIds = element.getAttribute("aria-labelledby")?.split(/\s+/) ?? [];
    const name =
      textOf(labelIds.map((id) => document.getElementById(id))) ||
      element.getAttribute("aria-label") ||
      textOf([...(element.labels ?? [])]) ||
      element.innerText;
    return (name ?? "").replace(/\s+/g, " ").trim();
  };

  const dialog = all(document, "dialog[open], [role=dialog], [role=alertdialog]").at(-1);
  const candidates = all(document, selector).filter(
    // A dialog's menus may be drawn outside it.
    (element) => !dialog || dialog.contains(element) || element.matches("[role=menuitem]"),
  );
  const exact = candidates.filter((element) => nameOf(element) === wanted);
  const matches = exact.length
    ? exact
    : candidates.filter((element) => nameOf(element).startsWith(`${wanted} `));
  const isEnabled = (element) => !element.matches(":disabled, [aria-disabled=true]");
  return (
    matches.find(isEnabled) ??
    candidates.map((element) => nameOf(element) + (isEnabled(element) ? "" : " (disabled)"))
  );
}
