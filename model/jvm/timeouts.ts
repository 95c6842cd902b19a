import type { Part } from "../../checker/system.ts";
import type { RuleSpec } from "../kernel/rule.ts";
import type { Blocking, Threads, Timeout } from "../kernel/state/threads.ts";
import { advance, nextCalls, unlockAll, waitEdges } from "./threads.ts";

export const TIMEOUTS = { TimeoutException: () => "gives up waiting" };

export function timedWaits<Call>(jvm: Threads<Call>, blocking: (call: Call) => Blocking): Map<string, Timeout> {
  return new Map(
    nextCalls(jvm).flatMap(({ thread, next }): [string, Timeout][] => {
      const { timeout } = blocking(next);
      return timeout ? [[thread, timeout]] : [];
    }),
  );
}

/** Ends the timed waits of one JVM. */
export function timeoutSpec<Call>(
  part: Part<Threads<Call>>,
  blocking: (call: Call) => Blocking,
): RuleSpec<typeof TIMEOUTS, unknown> {
  return {
    pace: "late",
    actions: TIMEOUTS,
    touches: [{ writes: [part] }],
    options: ({ read, config }) => {
      const waits = timedWaits(read(part), blocking);
      if (waits.size === 0) return [];
      const holders = new Map(waitEdges(read(part), blocking).map(({ waiter, holder }) => [waiter, holder]));
      return [...waits]
        .filter(([thread]) => config.slow || expiresFirst(thread, waits, holders))
        .map(([thread, { interrupts }]) => ({
          thread,
          kind: "TimeoutException",
          run: ({ edit }) => {
            const jvm = edit(part);
            advance(jvm, thread);
            if (!jvm.stacks[thread]) unlockAll(jvm, thread);
            const awaited = holders.get(thread);
            if (!interrupts || awaited === undefined) return;
            delete jvm.stacks[awaited];
            unlockAll(jvm, awaited);
          },
        }));
    },
  };
}

/**
 * Waits that wait on each other began at one moment, near enough, so the shortest ends first. Of two as long, the one
 * that interrupts the other began earlier.
 */
function expiresFirst(thread: string, waits: Map<string, Timeout>, holders: Map<string, string>): boolean {
  const rank = (waiter: string): number => {
    const timeout = waits.get(waiter);
    return timeout ? timeout.seconds - (timeout.interrupts ? 0.5 : 0) : Infinity;
  };
  const chain = (start: string): Set<string> => {
    const threads = new Set([start]);
    for (const waiter of threads) threads.add(holders.get(waiter) ?? waiter);
    return threads;
  };
  return [...waits.keys()].every(
    (other) => rank(other) >= rank(thread) || !(chain(thread).has(other) || chain(other).has(thread)),
  );
}
