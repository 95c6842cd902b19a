/** Spark: `KubernetesClusterSchedulerBackend.stop`, once the executors have been told to stop. */
import { advance, call, nextCalls, waitOf } from "../../jvm/threads.ts";
import type { Context, Layout } from "../../kernel/layout.ts";
import type { Rules } from "../../kernel/rule.ts";
import { driverRule } from "../../kernel/rule.ts";
import type { ManagerCall } from "../../kernel/state/threads.ts";
import { ANSWER, STOP } from "./actions.ts";
import { deletePod, existingPods } from "./api-server.ts";
import { changingPods, type Kubernetes } from "./parts.ts";
import { ALLOCATOR_THREAD, LIFECYCLE_THREAD } from "./subscribers.ts";

export const STOP_CALLS: readonly ManagerCall[] = [
  { method: "ExecutorPodsSnapshotsStoreImpl.stop", ofManager: true },
  { method: "KubernetesClusterSchedulerBackend.stop", ofManager: true },
];

/** A subscriber's call to the API server that is slow to return. An interrupt ends it. */
export const SLOW_REQUEST: ManagerCall = { method: "KubernetesClient.request", ofManager: true };

export const SUBSCRIBER_THREADS = [ALLOCATOR_THREAD, LIFECYCLE_THREAD];

/** Spark: the default of `ThreadUtils.shutdown`. */
const DEFAULT_GRACE_PERIOD = 30_000;

const STEPS: Readonly<Record<keyof typeof STOP, (context: Context, kubernetes: Kubernetes, thread: string) => void>> = {
  "ExecutorPodsSnapshotsStoreImpl.stop": stopStore,
  "ExecutorPodsSnapshotsStoreImpl.awaitTermination": () => {},
  "KubernetesClusterSchedulerBackend.stop": cleanUp,
};

function isStep(method: string): method is keyof typeof STOP {
  return method in STEPS;
}

export function stopRule(layout: Layout, kubernetes: Kubernetes): Rules<typeof STOP> {
  const { driver } = layout;
  return driverRule(layout, {
    pace: "prompt",
    actions: STOP,
    touches: [changingPods(layout, kubernetes), { writes: [driver.jvm] }],
    options: ({ read }) =>
      nextCalls(read(driver.jvm)).flatMap(({ thread, next }) => {
        const { method } = next;
        if (!("ofManager" in next) || !isStep(method) || waitOf(read(driver.jvm), thread, next.need)) return [];
        const run = (context: Context): void => {
          advance(context.edit(driver.jvm), thread);
          STEPS[method](context, kubernetes, thread);
        };
        return [{ thread, kind: method, run }];
      }),
  });
}

/** Nothing reads the snapshots from here on, so they no longer tell states apart. */
function stopStore({ driver, config, edit, say }: Context, { store, lifecycle }: Kubernetes, thread: string): void {
  Object.assign(edit(store), { stopped: true, currentSnapshot: {}, undelivered: [], listing: undefined });
  Object.assign(edit(lifecycle), { unread: [], absent: {} });

  const jvm = edit(driver.jvm);
  const busy = SUBSCRIBER_THREADS.filter((subscriber) => jvm.stacks[subscriber]);
  // One limit covers the whole pool, and a thread that is in `System.exit` is the last to end.
  const last = busy.find((subscriber) => jvm.stacks[subscriber]?.[0]?.method !== SLOW_REQUEST.method) ?? busy[0];
  if (last === undefined) return;
  const wait = config.has("SPARK-41136") ? config.settings.kubernetes.subscribersGracePeriod : DEFAULT_GRACE_PERIOD;
  say(`waits up to ${wait / 1000} s for ${last}`);
  call(jvm, thread, {
    method: "ExecutorPodsSnapshotsStoreImpl.awaitTermination",
    ofManager: true,
    need: { thread: last, through: "pool termination" },
    timeout: { seconds: wait / 1000, name: "The wait for the pod subscribers" },
  });
}

function cleanUp(context: Context, kubernetes: Kubernetes): void {
  const { driver, config, edit, say } = context;
  const { stacks } = edit(driver.jvm);
  // `shutdownNow` has interrupted them.
  for (const thread of SUBSCRIBER_THREADS)
    if (stacks[thread]?.[0]?.method === SLOW_REQUEST.method) delete stacks[thread];
  if (!config.settings.kubernetes.deleteOnTermination) return;
  say("deletes every executor pod");
  for (const [id] of existingPods(context, kubernetes)) deletePod(context, kubernetes, id, "stop-command");
}

export function slowRequestRule(layout: Layout): Rules<typeof ANSWER> {
  const { driver } = layout;
  return driverRule(layout, {
    pace: "deadline",
    actions: ANSWER,
    touches: [{ writes: [driver.jvm] }],
    options: ({ read }) =>
      nextCalls(read(driver.jvm))
        .filter(({ next }) => next.method === SLOW_REQUEST.method)
        .map(({ thread }) => ({
          thread,
          kind: "KubernetesClient.request",
          run: ({ edit }) => advance(edit(driver.jvm), thread),
        })),
  });
}
