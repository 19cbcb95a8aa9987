// Keeps the store's ended runs few while no list is open. A list forgets them as it reads the history.

import { useEngine } from "./engine";
import { forgetRuns } from "./engineState";
import { isPage, useNavigation } from "./navigation";

const MOST_KEPT = 1000;

export function limitEndedRuns() {
  useEngine.subscribe(({ settled }) => {
    if (settled.size <= MOST_KEPT || !isPage(useNavigation.getState().view)) return;
    useEngine.setState((engine) => forgetRuns(engine, settled));
  });
}
