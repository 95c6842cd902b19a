import { call } from "../jvm/threads.ts";
import { entry, permutations } from "../kernel/collections.ts";
import { attemptKey, type ExecutorId } from "../kernel/events.ts";
import type { Footprint } from "../kernel/footprint.ts";
import type { Context, View } from "../kernel/layout.ts";
import { type Layout, nodeOf, specOf } from "../kernel/layout.ts";
import type { Rules } from "../kernel/rule.ts";
import { driverRule } from "../kernel/rule.ts";
import { REVIVE } from "./actions.ts";
import { activeExecutors, isExecutorActive } from "./backend.ts";
import { BACKEND_LOCK, SCHEDULER_LOCK, unlocked } from "./locks.ts";
import { hasTaskFor } from "./pool.ts";
import { resourceOffers } from "./task-scheduler.ts";
import { abort } from "./task-set-manager.ts";

export const ENDPOINT_THREAD = "DriverEndpoint";

export function endpointIsFree(view: View): boolean {
  const { driver, read } = view;
  return (
    !read(driver.jvm).stacks[ENDPOINT_THREAD] &&
    unlocked(view, SCHEDULER_LOCK, BACKEND_LOCK) &&
    !read(driver.backend).stopped &&
    !read(driver.backend).unannounced
  );
}

export function offering({ driver, dagEvents, nodes }: Layout): Footprint {
  return {
    writes: [driver.scheduler, driver.backend, driver.jvm],
    sends: [dagEvents, ...nodes.map(({ inbox }) => inbox)],
  };
}

/** `ReviveOffers` is sent every second, so one can stand anywhere in the inbox. Spark shuffles the executors. */
export function reviveRule(layout: Layout): Rules<typeof REVIVE> {
  const { driver } = layout;
  return driverRule(layout, {
    pace: "prompt",
    actions: REVIVE,
    touches: [offering(layout)],
    options: (view) => {
      if (!endpointIsFree(view)) return [];
      const backend = view.read(driver.backend);
      const wanted = activeExecutors(backend).filter(
        (executor) =>
          (backend.freeCores[executor] ?? 0) > 0 && hasTaskFor(view.read(driver.scheduler).taskSets, executor),
      );
      if (wanted.length === 0) return [];
      // The others get no task, but the offer makes them known to the task scheduler.
      const others = activeExecutors(backend).filter((executor) => !wanted.includes(executor));
      return permutations(wanted).map((order) => ({
        thread: ENDPOINT_THREAD,
        kind: "DriverEndpoint.makeOffers",
        args: { executors: order },
        run: (context) => makeOffers(context, [...order, ...others]),
      }));
    },
  });
}

/**
 * Spark lets go of the scheduler's lock between freeing a core and offering it. That gap gets a step only where a task
 * waits, since an offer that finds a newer task is one that `ReviveOffers` can make.
 */
export function offerFreedCores(context: Context, executor: ExecutorId): void {
  if (!hasTaskFor(context.read(context.driver.scheduler).taskSets, executor)) makeOffers(context, [executor]);
  else call(context.edit(context.driver.jvm), ENDPOINT_THREAD, { method: "DriverEndpoint.makeOffers", executor });
}

/** Spark: `makeOffers`. Unless both locks are taken first, listing and assigning are two steps. */
export function makeOffers(context: Context, candidates: readonly ExecutorId[]): void {
  const { driver, config, read, edit, say } = context;
  const executors = candidates.filter((executor) => isExecutorActive(read(driver.backend), executor));
  if (config.has("SPARK-27112")) {
    assignAndLaunch(context, executors);
    return;
  }

  const jvm = edit(driver.jvm);
  if (config.has("SPARK-19757")) {
    say(`takes ${BACKEND_LOCK} to make offers`);
    jvm.locks[BACKEND_LOCK] = ENDPOINT_THREAD;
  } else say("lists the usable executors, without a lock");
  call(jvm, ENDPOINT_THREAD, { method: "TaskSchedulerImpl.resourceOffers", executors });
}

/** Spark: `resourceOffers`, then `launchTasks`. */
export function assignAndLaunch(context: Context, executors: readonly ExecutorId[]): void {
  const { driver, edit, send, say } = context;
  const { freeCores } = edit(driver.backend);
  const offers = executors.map((executor) => ({ executor, cores: freeCores[executor] ?? 0 }));
  for (const { info, output } of resourceOffers(context, offers)) {
    if (specOf(context, output).oversized) {
      // The attempt is already recorded as running, and stays so.
      say(`finds ${info.id} too large to send, and aborts its stage`);
      abort(context, entry(edit(driver.scheduler).taskSets, attemptKey(info.stage, info.stageAttempt)));
      continue;
    }
    say(`launches ${info.speculative ? "speculative " : ""}${info.id} on ${info.executor}`);
    freeCores[info.executor] = (freeCores[info.executor] ?? 0) - 1;
    send(nodeOf(context, info.executor).inbox, { type: "LaunchTask", task: info.id, output });
  }
}
