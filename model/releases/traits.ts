import type { ReleaseTraits } from "./config.ts";
import type { Probe } from "./probe.ts";
import { includes, OLDEST, type Range } from "./range.ts";

/** A difference between releases that is no switch: it follows the version alone. */
export interface Trait extends Range {
  readonly probes: readonly Probe[];
}

export const TRAITS = {
  cancelByTag: { since: "3.5.0", probes: [{ class: "scheduler.DAGScheduler", has: /handleJobTagCancelled/ }] },
  cancelFutureJobs: { since: "4.0.0", probes: [{ class: "scheduler.DAGScheduler", has: /cancelledJobGroups/ }] },
  killSuspendsTaskSets: {
    since: "4.0.0",
    probes: [{ class: "scheduler.TaskSchedulerImpl", method: "killAllTaskAttempts", has: /TaskSetManager\.suspend/ }],
  },
  workerLossCountsAsFailure: {
    since: OLDEST,
    until: "3.4.0",
    probes: [{ class: "scheduler.cluster.StandaloneSchedulerBackend", method: "executorRemoved", lacks: /isEmpty/ }],
  },
  emptyShuffleEndsJoin: {
    since: "3.2.0",
    probes: [{ jar: "sql", class: "sql.execution.adaptive.AQEOptimizer", has: /AQEPropagateEmptyRelation/ }],
  },
  successResetsFailures: {
    since: "3.3.0",
    probes: [{ class: "scheduler.TaskSetManager", method: "handleSuccessfulTask", has: /numFailures/ }],
  },
  successCompletesAllSets: {
    since: OLDEST,
    until: "3.0.0",
    probes: [{ class: "scheduler.TaskSetManager", has: /markPartitionCompletedInAllTaskSets/ }],
  },
  speculationByDuration: {
    since: "3.0.0",
    probes: [{ class: "scheduler.TaskSetManager", has: /SPECULATION_TASK_DURATION_THRESHOLD/ }],
  },
  reaperHasOwnExitCode: {
    since: "4.0.0",
    probes: [{ class: "executor.Executor", has: /KilledByTaskReaperException/ }],
  },
  stopRemovesItsHook: {
    since: "3.0.3",
    except: ["3.1.0 - 3.1.2"],
    probes: [{ class: "executor.Executor", has: /stopHookReference/ }],
  },
  sortsIdleExecutors: {
    since: "3.2.2",
    probes: [{ class: "scheduler.dynalloc.ExecutorMonitor", method: "timedOutExecutors", has: /sortBy/ }],
  },
  migratesDataFirst: {
    since: "3.1.3",
    probes: [
      {
        class: "shuffle.IndexShuffleBlockResolver",
        method: "getMigrationBlocks",
        has: /File\.exists \S+ Tuple2 dataBlockId/,
      },
    ],
  },
} satisfies Record<string, Trait>;

/** Spark: `ExecutorExitCode.KILLED_BY_TASK_REAPER` and `SparkExitCode.UNCAUGHT_EXCEPTION`. */
const REAPER_EXIT = { own: 57, uncaught: 50 };

export function traitsOf(version: string): Omit<ReleaseTraits, "hookTimeout"> {
  const has = (trait: Trait): boolean => includes(trait, version);
  return {
    cancelByTag: has(TRAITS.cancelByTag),
    cancelFutureJobs: has(TRAITS.cancelFutureJobs),
    killSuspendsTaskSets: has(TRAITS.killSuspendsTaskSets),
    workerLossCountsAsFailure: has(TRAITS.workerLossCountsAsFailure),
    emptyShuffleEndsJoin: has(TRAITS.emptyShuffleEndsJoin),
    successResetsFailures: has(TRAITS.successResetsFailures),
    successCompletesAllSets: has(TRAITS.successCompletesAllSets),
    speculationByDuration: has(TRAITS.speculationByDuration),
    stopRemovesItsHook: has(TRAITS.stopRemovesItsHook),
    sortsIdleExecutors: has(TRAITS.sortsIdleExecutors),
    migratesDataFirst: has(TRAITS.migratesDataFirst),
    reaperExitCode: has(TRAITS.reaperHasOwnExitCode) ? REAPER_EXIT.own : REAPER_EXIT.uncaught,
  };
}
