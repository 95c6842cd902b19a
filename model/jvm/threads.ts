import type { Draft, Immutable } from "immer";
import type { Blocking, Need, Threads } from "../kernel/state/threads.ts";
import type { WaitEdge } from "./wait-graph.ts";

interface MutableThreads<Call> {
  stacks: Record<string, Call[]>;
  locks: Record<string, string>;
}

/** Has the thread make these calls before anything else; starts it if need be. */
export function call<Call>(jvm: MutableThreads<Call>, thread: string, ...calls: NoInfer<Immutable<Call>>[]): void {
  // A call is never edited once it is on a stack, so it need not be a draft.
  jvm.stacks[thread] = [...(calls as Call[]), ...(jvm.stacks[thread] ?? [])];
}

/** Takes the thread's next call off its stack. */
export function advance<Call>(jvm: MutableThreads<Call>, thread: string): void {
  const rest = jvm.stacks[thread]?.slice(1) ?? [];
  if (rest.length > 0) jvm.stacks[thread] = rest;
  else delete jvm.stacks[thread];
}

export function unlockAll(jvm: Draft<Pick<Threads<unknown>, "locks">>, thread: string): void {
  for (const [lock, holder] of Object.entries(jvm.locks)) if (holder === thread) delete jvm.locks[lock];
}

interface NextCall<Call> {
  readonly thread: string;
  readonly next: Call;
}

export function nextCalls<Call>(jvm: Threads<Call>): NextCall<Call>[] {
  const { stacks } = jvm;
  const calls: NextCall<Call>[] = [];
  for (const thread in stacks) {
    const next = stacks[thread]?.[0];
    if (next) calls.push({ thread, next });
  }
  return calls;
}

/** Whom the thread waits for, if its need is unmet. Monitors are reentrant; joins are not. */
export function waitOf<Call>(jvm: Threads<Call>, waiter: string, need: Need | undefined): WaitEdge | undefined {
  if (!need) return undefined;
  if ("thread" in need) {
    return jvm.stacks[need.thread] ? { waiter, holder: need.thread, through: need.through } : undefined;
  }
  for (const lock of need.locks) {
    const holder = jvm.locks[lock];
    if (holder !== undefined && holder !== waiter) return { waiter, holder, through: lock };
  }
  return undefined;
}

export function waitEdges<Call>(jvm: Threads<Call>, blocking: (call: Call) => Blocking): WaitEdge[] {
  const edges: WaitEdge[] = [];
  for (const { thread, next } of nextCalls(jvm)) {
    const edge = waitOf(jvm, thread, blocking(next).need);
    if (edge) edges.push(edge);
  }
  return edges;
}
