import type { FixId } from "./fixes.ts";
import type { DECOMMISSION_SETTINGS } from "./settings/decommission.ts";
import type { KUBERNETES_SETTINGS } from "./settings/kubernetes.ts";
import type { Values } from "./settings/setting.ts";
import type { SQL_SETTINGS } from "./settings/sql.ts";
import type { YARN_SETTINGS } from "./settings/yarn.ts";

/** The settings that the model reads, with the release's defaults filled in. Times are milliseconds. */
export interface Settings {
  /** `spark.job.interruptOnCancel` */
  readonly interruptOnCancel: boolean;
  /** Whether that key is set, and so overrides what a query would choose. */
  readonly setsInterruptOnCancel: boolean;
  /** `spark.task.reaper.enabled` */
  readonly reaperEnabled: boolean;
  /** `spark.task.reaper.killTimeout`; zero or less means none. */
  readonly reaperKillTimeout: number;
  /** `spark.task.maxFailures` */
  readonly maxTaskFailures: number;
  /** `spark.stage.maxConsecutiveAttempts` */
  readonly maxStageAttempts: number;
  /** `spark.speculation` */
  readonly speculation: boolean;
  /** `spark.speculation.quantile` */
  readonly speculationQuantile: number;
  /** Whether `spark.speculation.task.duration.threshold` is set. */
  readonly speculatesByDuration: boolean;
  /** `spark.shuffle.service.enabled` */
  readonly shuffleService: boolean;
  /** Whether exclusion is on for the application, with `.fetchFailure.enabled` and `.killExcludedExecutors`. */
  readonly killOnFetchFailure: boolean;
  /** `spark.standalone.executorRemoveDelayOnDisconnection`; zero on releases that lack it. */
  readonly removeDelayOnDisconnection: number;
  /** `spark.ui.refreshedTasks`; Infinity unless it is set. */
  readonly maxLiveTasks: number;
  /** `spark.ui.refreshedStages`, which counts completed stages only; Infinity unless it is set. */
  readonly maxLiveStages: number;
  /** `spark.executor.maxNumFailures`, if it is set. */
  readonly maxExecutorFailures: number | undefined;
  /** `spark.dynamicAllocation.enabled` */
  readonly dynamicAllocation: boolean;
  readonly minExecutors: number;
  readonly maxExecutors: number;
  /** The largest of `minExecutors`, `initialExecutors` and `spark.executor.instances`. */
  readonly initialExecutors: number;
  /** `spark.dynamicAllocation.executorAllocationRatio` */
  readonly allocationRatio: number;
  /** `spark.dynamicAllocation.executorIdleTimeout` */
  readonly idleTimeout: number;
  /** `spark.dynamicAllocation.cachedExecutorIdleTimeout`; Infinity by default. */
  readonly cachedIdleTimeout: number;
  /** `spark.dynamicAllocation.shuffleTracking.enabled` */
  readonly shuffleTracking: boolean;
  /** `spark.dynamicAllocation.shuffleTracking.timeout`; Infinity by default. */
  readonly shuffleTimeout: number;
  readonly kubernetes: Values<typeof KUBERNETES_SETTINGS>;
  readonly yarn: Values<typeof YARN_SETTINGS>;
  readonly decommission: Values<typeof DECOMMISSION_SETTINGS>;
  readonly sql: Values<typeof SQL_SETTINGS>;
}

/** How a release differs, beyond its fixes. */
export interface ReleaseTraits {
  readonly cancelByTag: boolean;
  readonly cancelFutureJobs: boolean;
  /** Whether `killAllTaskAttempts` itself makes the task sets zombies. */
  readonly killSuspendsTaskSets: boolean;
  readonly workerLossCountsAsFailure: boolean;
  /** Whether re-planning removes a join whose shuffled side is empty, and not only one whose broadcast is. */
  readonly emptyShuffleEndsJoin: boolean;
  readonly successResetsFailures: boolean;
  /** Whether a task's success completes its partition in every attempt of the stage at once, not through the DAG loop. */
  readonly successCompletesAllSets: boolean;
  readonly speculationByDuration: boolean;
  /** Whether `Executor.stop` removes the shutdown hook that would call it again (SPARK-35610). */
  readonly stopRemovesItsHook: boolean;
  /** Whether a tick takes idle executors by id, and not in a hash table's order (SPARK-38019). */
  readonly sortsIdleExecutors: boolean;
  /** Whether a map output's data file moves before its index, whose report then updates the location (SPARK-35589). */
  readonly migratesDataFirst: boolean;
  readonly reaperExitCode: number;
  /** Hadoop 3 gives up on a shutdown hook after 30 s; Hadoop 2.7 waits for ever. */
  readonly hookTimeout: boolean;
}

export const CLUSTERS = ["standalone", "kubernetes", "yarn"] as const;

export type ClusterName = (typeof CLUSTERS)[number];

/** One Spark, as the reducers see it. */
export interface Config {
  has(fix: FixId): boolean;
  readonly cluster: ClusterName;
  /** Whether threads and messages may be slower than any timeout. */
  readonly slow: boolean;
  readonly settings: Settings;
  readonly traits: ReleaseTraits;
}
