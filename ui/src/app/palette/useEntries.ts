// What the palette offers for the words that were typed.

import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { execute, type KnownTool, type RunSummary, type ServerView } from "../../backend";
import { startSavedCall } from "../../features/calls/saved/start";
import { EVERY_RUN } from "../../features/runs/list/filter";
import { describeState, runName } from "../../shared/runs/words";
import { hasProcess, restartOrStop } from "../../shared/servers/restart";
import { searchTools, useKnownTools } from "../../shared/servers/useTools";
import { useEngine } from "../../state/engine";
import { findServer } from "../../state/engineState";
import { openDialog, selectRun, showView } from "../../state/navigation";
import { showServerTab } from "../../state/serverTab";
import { ACTIONS, type Action, runActions, THEME_ACTIONS, VIEWS } from "./actions";

const MOST_RUNS = 8;
const MOST_TOOLS = 8;

/** A group that `isForSearch` shows only once something is typed, to keep the first list short. */
type Group = { title: string; actions: Action[]; isForSearch?: boolean };

/** Runs come last, so that the engine's late answer moves nothing under the person's Enter. */
export function useEntries(typed: string) {
  // The groups are fixed while the palette is open, so that no entry moves under an Enter.
  const [groups] = useState(fixedGroups);
  const search = typed.trim() || null;
  const { data: runs = [], isPending: loading } = useQuery({
    queryKey: ["paletteRuns", search],
    queryFn: () =>
      execute({ type: "listRuns", filter: { ...EVERY_RUN, search, limit: MOST_RUNS } }),
  });

  const tools = searchTools(useKnownTools(), typed).slice(0, search ? MOST_TOOLS : 0);

  const words = typed.toLowerCase().split(/\s+/);
  const isFound = ({ name, detail = "" }: Action) =>
    words.every((word) => `${name} ${detail}`.toLowerCase().includes(word));
  const isNamed = ({ name }: Action) => name.toLowerCase().startsWith(typed.trim().toLowerCase());
  const found = groups
    .filter(({ isForSearch }) => search || !isForSearch)
    .map(({ title, actions }) => ({
      title,
      actions: moveToFront(actions.filter(isFound), isNamed),
    }))
    .filter(({ actions }) => actions.length > 0);
  const ranked = moveToFront(found, ({ actions }) => actions.some(isNamed));
  if (tools.length > 0) ranked.push({ title: "Tools", actions: tools.map(toolAction) });
  if (runs.length > 0) {
    ranked.push({ title: search ? "Runs" : "Recent runs", actions: runs.map(runAction) });
  }
  return { groups: ranked, loading };
}

function moveToFront<Item>(items: Item[], isBetter: (item: Item) => boolean): Item[] {
  return [...items.filter(isBetter), ...items.filter((item) => !isBetter(item))];
}

function fixedGroups(): Group[] {
  const { servers, library } = useEngine.getState();
  const nameOf = (server: string) => servers.find(({ id }) => id === server)?.settings.name;
  const saved = library.savedCalls.map(({ id, name, server, call }) => ({
    name: `Start ${name}`,
    detail: `${call.tool} on ${nameOf(server) ?? "a removed server"}`,
    perform: () => startSavedCall(id),
  }));
  const ofServers = servers.flatMap(({ id, settings: { name } }) => [
    { name, perform: () => showView({ type: "server", server: id }) },
    { name: `New run on ${name}`, perform: () => openDialog({ type: "newRun", server: id }) },
  ]);
  return [
    { title: "Actions", actions: ACTIONS },
    { title: "This run", actions: runActions() },
    { title: "Views", actions: VIEWS },
    { title: "Servers", actions: ofServers },
    { title: "Saved calls", actions: saved },
    { title: "On a server", actions: servers.flatMap(serverActions), isForSearch: true },
    { title: "Theme", actions: THEME_ACTIONS },
  ];
}

function serverActions(server: ServerView): Action[] {
  const { name } = server.settings;
  const processActions = [
    { name: `Restart ${name}`, perform: () => restartOrStop(server, "restartServer") },
    { name: `Stop ${name}`, perform: () => restartOrStop(server, "stopServer") },
  ];
  const tabs = (["Resources", "Prompts", "Log"] as const).map((tab) => ({
    name: `${tab} of ${name}`,
    perform: () => showServerTab(server.id, tab),
  }));
  return [...(hasProcess(server) ? processActions : []), ...tabs];
}

function toolAction({ server, name, description }: KnownTool): Action {
  const where = findServer(useEngine.getState(), server)?.settings.name;
  return {
    name: `Call ${name}`,
    detail: [`on ${where}`, description].filter(Boolean).join(" · "),
    perform: () => openDialog({ type: "newRun", server, tool: name }),
  };
}

function runAction(run: RunSummary): Action {
  return {
    name: runName(run),
    detail: [describeState(run).word, run.server, run.argumentsPreview].filter(Boolean).join(" · "),
    perform: () => {
      showView({ type: "all" });
      selectRun(run.id);
    },
  };
}
