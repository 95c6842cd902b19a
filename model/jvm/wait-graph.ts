/** One thread waiting for another. The model derives these from its state, and `diagnose` from a thread dump. */
export interface WaitEdge {
  readonly waiter: string;
  readonly holder: string;
  /** What is waited on, in words: "the Shutdown lock", "a join". */
  readonly through: string;
}

/**
 * At least one cycle for each knot of threads that wait on each other; no two share a thread.
 * In a cycle, each edge's holder is the next waiter.
 */
export function findCycles<Edge extends WaitEdge>(edges: readonly Edge[]): Edge[][] {
  if (edges.length === 0) return [];
  const waitsOf = new Map<string, Edge[]>();
  for (const edge of edges) {
    const waits = waitsOf.get(edge.waiter);
    if (waits) waits.push(edge);
    else waitsOf.set(edge.waiter, [edge]);
  }

  const cycles: Edge[][] = [];
  const seen = new Set<string>();
  for (const root of waitsOf.keys()) {
    if (seen.has(root)) continue;
    seen.add(root);
    // An explicit path, because a dump can chain more threads than the call stack holds.
    const path: Edge[] = [];
    const depthOf = new Map<string, number>([[root, 0]]);
    // The depths on the path whose threads are in a reported cycle, rising.
    const reported: number[] = [];
    for (let thread: string | undefined = root; thread !== undefined; ) {
      const edge: Edge | undefined = waitsOf.get(thread)?.pop();
      if (!edge) {
        if (reported.at(-1) === path.length) reported.pop();
        depthOf.delete(thread);
        thread = path.pop()?.waiter;
      } else if (depthOf.has(edge.holder)) {
        const start = depthOf.get(edge.holder) ?? 0;
        if (start <= (reported.at(-1) ?? -1)) continue;
        for (let depth = start; depth <= path.length; depth++) reported.push(depth);
        cycles.push([...path.slice(start), edge]);
      } else if (!seen.has(edge.holder)) {
        seen.add(edge.holder);
        depthOf.set(edge.holder, path.push(edge));
        thread = edge.holder;
      }
    }
  }
  return cycles;
}
