/** What YARN's code does on the driver's own threads: a new AM's registration, and the stop. */
import { match } from "ts-pattern";
import { ALLOCATION_LOCK } from "../../allocation/allocation-manager.ts";
import { resetAllocation, resetting } from "../../allocation/reset.ts";
import { BACKEND_LOCK, unlocked } from "../../driver/locks.ts";
import { HADOOP_THREAD, HOOK_THREAD } from "../../jvm/hooks.ts";
import { advance, call, nextCalls, unlockAll, waitOf } from "../../jvm/threads.ts";
import type { Context, Layout } from "../../kernel/layout.ts";
import { driverRule, type Option, type Rules, rule } from "../../kernel/rule.ts";
import type { ManagerCall } from "../../kernel/state/threads.ts";
import { CALLS, REGISTRATION } from "./actions.ts";
import { requestNoExecutors } from "./allocator.ts";
import { runShutdownHook } from "./application-master.ts";
import { removeExecutor } from "./completions.ts";
import { amIsAlive, ENDPOINT_THREAD, isClusterMode, managing } from "./processes.ts";
import { initialTarget, type YarnParts } from "./state.ts";

type Method = keyof typeof CALLS;

export function yarnCall(method: Method): ManagerCall {
  return { method, ofManager: true };
}

export const AWAIT_REPLY: ManagerCall = {
  ...yarnCall("YarnSchedulerBackend.awaitReply"),
  need: { thread: ENDPOINT_THREAD, through: "an RPC ask" },
  timeout: { seconds: 120, name: "The RPC ask timeout" },
};

const RESET: ManagerCall = { ...yarnCall("YarnSchedulerBackend.reset"), need: { locks: [ALLOCATION_LOCK] } };

const MONITOR_THREAD = "YARN application state monitor";

export function registrationRule(layout: Layout, yarn: YarnParts): Rules<typeof REGISTRATION> {
  const { driver } = layout;
  return driverRule(layout, {
    pace: "prompt",
    actions: REGISTRATION,
    touches: [managing(layout, yarn), resetting(layout), { writes: [driver.jvm] }],
    options: (view): Option<typeof REGISTRATION>[] => {
      if (view.read(yarn.backend).hasAm || isClusterMode(view)) return [];
      const { life, stacks } = view.read(driver.jvm);
      if (view.read(yarn.resourceManager).outcome) {
        if (life !== "running" || stacks[MONITOR_THREAD]) return [];
        const run = ({ edit }: Context): void =>
          call(edit(driver.jvm), MONITOR_THREAD, { method: "SparkContext.stop" });
        return [{ thread: MONITOR_THREAD, kind: "YarnClientSchedulerBackend.MonitorThread", run }];
      }
      if (!amIsAlive(view, yarn) || stacks[ENDPOINT_THREAD] || !unlocked(view, BACKEND_LOCK)) return [];
      const run = (context: Context): void => registerClusterManager(context, yarn);
      return [{ thread: ENDPOINT_THREAD, kind: "YarnSchedulerEndpoint.RegisterClusterManager", run }];
    },
  });
}

/** Spark: `RegisterClusterManager`, and the backend's half of `reset`. */
function registerClusterManager(context: Context, yarn: YarnParts): void {
  const { driver, config, read, edit, say } = context;
  edit(yarn.backend).hasAm = true;
  if (!config.has("SPARK-10582")) {
    edit(driver.cluster).executorLimit = initialTarget(context);
    return;
  }
  for (const executor of Object.keys(read(driver.backend).freeCores).sort()) {
    say(`has ${executor} removed as stale`);
    removeExecutor(context, executor, { type: "AmLost" });
  }
  if (!context.dynamicAllocation) return;
  if (config.has("PROPOSED-reset-without-waiting")) reset(context);
  else call(edit(driver.jvm), ENDPOINT_THREAD, RESET);
}

function reset(context: Context): void {
  context.edit(context.driver.cluster).executorLimit = initialTarget(context);
  resetAllocation(context);
}

function isYarnMethod(method: string): method is Method {
  return method in CALLS;
}

/** Steps each of the driver's threads that is in one of YARN's calls. */
export function callsRule(layout: Layout, yarn: YarnParts): Rules<typeof CALLS> {
  const { driver } = layout;
  return rule(layout, "driver", {
    pace: "prompt",
    actions: CALLS,
    touches: [managing(layout, yarn), resetting(layout), { writes: [driver.jvm] }],
    options: ({ read }) =>
      nextCalls(read(driver.jvm)).flatMap(({ thread, next }) => {
        const { method } = next;
        if (!("ofManager" in next) || !isYarnMethod(method) || waitOf(read(driver.jvm), thread, next.need)) return [];
        return [{ thread, kind: method, run: (context) => step(context, yarn, thread, method) }];
      }),
  });
}

function step(context: Context, yarn: YarnParts, thread: string, method: Method): void {
  const { driver, read, edit } = context;
  advance(edit(driver.jvm), thread);
  match(method)
    .with("YarnSchedulerEndpoint.signalDriverStop", () => signalDriverStop(context, yarn, thread))
    .with("YarnSchedulerBackend.stop", () => {
      if (read(yarn.backend).hasAm) requestNoExecutors(context, yarn);
    })
    .with("YarnSchedulerBackend.reset", () => reset(context))
    .with("YarnSchedulerBackend.awaitReply", () => {})
    .with("YarnSchedulerBackend.endAsk", () => unlockAll(edit(driver.jvm), thread))
    .with("ApplicationMaster.shutdownHook", () => runShutdownHook(context, yarn))
    .exhaustive();
}

/** The hook's `stop()` reports success, whatever made the JVM exit. */
function signalDriverStop({ config, read, edit }: Context, yarn: YarnParts, thread: string): void {
  const { hasAm, mainReturned } = read(yarn.backend);
  if (!hasAm) return;
  const inHook = thread === HOOK_THREAD || thread === HADOOP_THREAD;
  edit(yarn.am).driverExitCode = inHook && !mainReturned && config.has("PROPOSED-yarn-client-status") ? 1 : 0;
  if (config.has("SPARK-39601")) edit(yarn.allocator).shutdown = true;
}
