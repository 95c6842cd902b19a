import { emptyMonitor, monitorEvent } from "./allocation/executor-monitor.ts";
import { range } from "./kernel/collections.ts";
import type { ExecutorId, ListenerEvent } from "./kernel/events.ts";
import type { Ghost } from "./kernel/ghost.ts";
import { observed, part } from "./kernel/ghost.ts";
import type { DriverParts, Node, Parts } from "./kernel/layout.ts";
import type { QueueName, Scope } from "./kernel/scope.ts";
import type { Allocation, Monitor } from "./kernel/state/allocation.ts";
import type {
  Backend,
  Callers,
  Cluster,
  Dag,
  DriverJvm,
  MapOutputs,
  PendingResults,
  Scheduler,
} from "./kernel/state/driver.ts";
import type { Executor, ExecutorBackend, ExecutorJvm, ExecutorProcess } from "./kernel/state/executor.ts";
import type { Pools, Query } from "./kernel/state/sql.ts";
import type { Bus, History, StatusStore } from "./kernel/state/status.ts";
import type { BlockManager } from "./kernel/state/storage.ts";
import type { Config } from "./releases/config.ts";
import { appStatusListener } from "./status/app-status-listener.ts";
import { emptyHistory, record } from "./status/history.ts";
import { dispatchThread } from "./status/listener-bus.ts";
import { emptyStatusStore } from "./status/status-store.ts";

/** Every part that all cluster managers share, in its first state. */
export function initialParts(scope: Scope, config: Config): Parts {
  const ids = range(scope.executors + (scope.spareExecutors ?? 0)).map((index) => `executor ${index + 1}`);
  const queues = (scope.queues ?? []).filter(
    (queue) => queue !== "executorManagement" || config.settings.dynamicAllocation,
  );
  const cores = scope.cores ?? 1;
  return {
    scope,
    config,
    cores,
    dynamicAllocation: queues.includes("executorManagement"),
    driver: driverParts({ ids, registered: ids.slice(0, scope.executors), cores, queues, config }),
    dagEvents: { name: "dagEvents" },
    driverInbox: { name: "driverInbox" },
    queues: new Map(queues.map((name) => [name, { name: `${name} queue` }])),
    nodes: ids.map((id, index) => node(id, index < scope.executors)),
    queries: (scope.queries ?? []).map((_, index) => part<Query>(`query ${index}`, UNSTARTED_QUERY)),
  };
}

const UNSTARTED_QUERY = {
  started: false,
  threads: {},
  futures: {},
  stages: {},
  dropped: [],
  jobs: [],
  cancels: [],
  issued: [],
};

function node(owner: ExecutorId, started: boolean): Node {
  return {
    id: owner,
    process: part<ExecutorProcess>("process", { life: started ? "running" : "unstarted", workerLost: false }, owner),
    jvm: part<ExecutorJvm>("jvm", { stacks: {}, locks: {}, escalated: [], stopSteps: [] }, owner),
    backend: part<ExecutorBackend>("executorBackend", { stopping: false, rpc: "open" }, owner),
    executor: {
      ...part<Executor>(
        "executor",
        { constructed: started, shutdown: false, poolRefusesNext: false, runningTasks: {}, fates: {} },
        owner,
      ),
      byEntry: ["fates"],
    },
    blocks: part<BlockManager>("blocks", { shuffleBlocks: {}, hasCachedBlocks: false }, owner),
    inbox: { name: "inbox", owner },
    toDriver: { name: "toDriver", owner },
  };
}

interface Start {
  readonly ids: readonly ExecutorId[];
  readonly registered: readonly ExecutorId[];
  readonly cores: number;
  readonly queues: readonly QueueName[];
  readonly config: Config;
}

/** The driver once its first executors have registered and every listener has heard of them. */
function driverParts({ ids, registered, cores, queues, config }: Start): DriverParts {
  const history = emptyHistory();
  const statusStore = emptyStatusStore(config);
  const monitor = emptyMonitor();
  const dynamic = queues.includes("executorManagement");
  for (const executor of registered) {
    const added: ListenerEvent = { type: "ExecutorAdded", executor, cores };
    record(history, added);
    if (queues.includes("appStatus")) appStatusListener(statusStore, added, config);
    if (dynamic) monitorEvent(monitor, added, config, () => true);
  }
  const target = config.settings.initialExecutors;
  const dispatched = queues.filter((queue) => queue !== "eventLog");

  return {
    jvm: part<DriverJvm>("driverJvm", {
      life: "running",
      interrupted: false,
      locks: {},
      stacks: Object.fromEntries(
        dispatched.map((queue) => [dispatchThread(queue), [{ method: "AsyncEventQueue.dispatch" }]]),
      ),
    }),
    callers: part<Callers>("callers", []),
    submissions: { name: "submissions", initial: {} },
    pools: part<Pools>("pools", {}),
    dag: part<Dag>("dag", {
      nextStageId: 0,
      stages: {},
      activeJobs: {},
      jobIdToStageIds: {},
      waitingStages: [],
      runningStages: [],
      failedStages: [],
      cancelledJobGroups: [],
      executorFailureEpoch: {},
      shuffleFileLostEpoch: {},
      resubmitTimers: 0,
      effects: [],
      stopped: false,
      jobsSeen: 0,
      cancelsSeen: [],
    }),
    mapOutputs: part<MapOutputs>("mapOutputs", { epoch: 0, locations: {} }),
    scheduler: {
      ...part<Scheduler>("scheduler", {
        taskSets: {},
        taskIdToExecutorId: {},
        executors: Object.fromEntries(registered.map((id) => [id, true])),
        awaitingLossReason: {},
        losses: {},
      }),
      byEntry: ["taskSets"],
    },
    pendingResults: part<PendingResults>("pendingResults", {}),
    backend: part<Backend>("backend", {
      freeCores: Object.fromEntries(registered.map((id) => [id, cores])),
      executorsPendingToRemove: {},
      executorsPendingLossReason: {},
      executorsPendingDecommission: {},
      expired: {},
      killed: {},
      stopped: false,
    }),
    cluster: part<Cluster>("cluster", {
      // A fixed-size application keeps the executors that it starts with, or else takes all that there are.
      executorLimit: dynamic ? target : registered.length || ids.length,
      executors: Object.fromEntries(ids.map((id) => [id, registered.includes(id) ? "granted" : "spare"])),
    }),
    bus: part<Bus>("bus", {
      stopped: false,
      queues: Object.fromEntries(queues.map((queue) => [queue, { dropped: 0, stopped: false }])),
    }),
    history: { ...part<Ghost<History>>("history", history), byEntry: ["tasks"] },
    statusStore: part<StatusStore>("statusStore", statusStore),
    allocation: part<Allocation>("allocation", {
      target,
      numExecutorsToAdd: 1,
      backlogged: false,
      initializing: true,
      stages: {},
      lastSeenDropped: 0,
      recovered: [],
      releases: {},
    }),
    monitor: part<Monitor>("monitor", observed(monitor)),
  };
}
