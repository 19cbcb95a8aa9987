// The filter from which every narrower one is made.

import type { RunFilter } from "../../backend";

export const ANY_RUN: RunFilter = {
  states: [],
  toolError: null,
  wentWrong: false,
  server: null,
  tool: null,
  period: null,
  byPerson: false,
  client: null,
  folder: null,
  traceId: null,
  search: null,
  before: null,
  limit: null,
};
