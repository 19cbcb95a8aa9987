// When a policy or a rule last decided.

import type { EngineState } from "../../state/engineState";

/** For a query of last uses. Each use changes a run's state, and so the list of live runs. */
export const FOLLOWS_USE = { revision: (engine: EngineState) => engine.listed, spacing: 1000 };
