// All that is loaded after the first drawing.

export { AgentsPane } from "../../features/agents/page/AgentsPane";
export { RulesPane } from "../../features/rules/RulesPane";
export { Welcome } from "../../features/servers/welcome/Welcome";
export { Overlays } from "./Overlays";
export { RunsView } from "./RunsView";
