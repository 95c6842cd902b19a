import { driverBlocking } from "./driver/driver-threads.ts";
import { executorBlocking } from "./executor/executor-threads.ts";
import { waitEdges } from "./jvm/threads.ts";
import { timedWaits } from "./jvm/timeouts.ts";
import type { WaitEdge } from "./jvm/wait-graph.ts";
import { findCycles } from "./jvm/wait-graph.ts";
import type { Blocking, Threads } from "./kernel/state/threads.ts";
import type { ExecutorWorld, World } from "./world.ts";

export interface WaitCycle {
  readonly process: string;
  readonly edges: readonly WaitEdge[];
  /** What ends it, if one of its waits has a time limit: it is then a stall and not a hang. */
  readonly timeout?: string;
}

/** The cycles in the wait-for graph that a state implies. */
export function waitCycles(world: World): WaitCycle[] {
  return [...driverCycles(world), ...world.executors.flatMap(executorCycles)];
}

export function driverCycles({ jvm }: World): WaitCycle[] {
  return cyclesIn("driver", jvm, driverBlocking);
}

export function executorCycles({ id, jvm }: ExecutorWorld): WaitCycle[] {
  return cyclesIn(id, jvm, executorBlocking);
}

function cyclesIn<Call>(process: string, jvm: Threads<Call>, blocking: (call: Call) => Blocking): WaitCycle[] {
  return findCycles(waitEdges(jvm, blocking)).map((edges) => {
    const waits = timedWaits(jvm, blocking);
    const [first] = edges.flatMap(({ waiter }) => waits.get(waiter) ?? []).sort((a, b) => a.seconds - b.seconds);
    return { process, edges, timeout: first && `${first.name} ends this after ${first.seconds} s` };
  });
}
