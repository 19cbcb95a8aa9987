// When a policy or a rule last decided.

import type { EngineState } from "../../state/engineState";

/** A query of last uses follows the list of live runs, since each use changes a run's state. */
export const FOLLOWS_USE = { revision: (engine: EngineState) => engine.listed, spacing: 1000 };
