// Runs one action at a time.

import { Refused } from "./api.js";
import { toast } from "./dom.js";

let running = null;

/** Input that arrives meanwhile is dropped, not queued: it would land on an answer that nobody has seen. */
export function act(action) {
  if (running) return running;
  document.body.ariaBusy = "true";
  running = (async () => action())()
    .catch((error) => {
      toast(error.message, true);
      if (!(error instanceof Refused)) throw error;
    })
    .finally(() => {
      running = null;
      document.body.ariaBusy = "false";
    });
  return running;
}

/** For changes of view, which must not be dropped. */
export async function actNext(action) {
  while (running) await running.catch(() => {});
  return act(action);
}
