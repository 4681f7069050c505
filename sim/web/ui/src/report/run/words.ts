// Ethernet pauses a port. On InfiniBand nothing does: a port waits for credit.
import type { Run } from "./model";

const ETHERNET = {
  paused: "paused",
  pausedTime: "Paused",
  pauses: "Pauses",
  delay: "pauses",
  trees: "Pause trees",
  priority: "Priority",
  victims: "yet were held by its pauses",
};

const INFINIBAND: typeof ETHERNET = {
  paused: "out of credit",
  pausedTime: "Out of credit",
  pauses: "Waits for credit",
  delay: "waiting for credit",
  trees: "Congestion trees",
  priority: "VL",
  victims: "yet waited for credit because of it",
};

export function wordsOf(run: Run): typeof ETHERNET {
  return run.detail.infiniband ? INFINIBAND : ETHERNET;
}
