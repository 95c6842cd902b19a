/** Listener events, as the model posts them and as `evidence/` reads them from a real log. */

export type ExecutorId = string;
export type TaskId = string;

/** Spark: `TaskInfo`, with the stage attempt that the event names. */
export interface TaskInfo {
  readonly id: TaskId;
  readonly stage: number;
  readonly stageAttempt: number;
  /** A position in the task set, not a partition. */
  readonly index: number;
  readonly executor: ExecutorId;
  readonly speculative: boolean;
}

/** Spark: `TaskEndReason`. `OtherFailure` stands for those that only real logs hold. */
export type TaskEndReason =
  | { readonly type: "Success" }
  /** `lostToCopy`: the kill reason is "another attempt succeeded". */
  | { readonly type: "TaskKilled"; readonly lostToCopy?: true }
  /** `unretriable`: its class is one for which Spark aborts the stage at once. */
  | { readonly type: "ExceptionFailure"; readonly unretriable?: true }
  | { readonly type: "TaskResultLost" }
  | { readonly type: "TaskCommitDenied" }
  | { readonly type: "ExecutorShutdownFailure" }
  | { readonly type: "FetchFailed"; readonly shuffle: string; readonly mapIndex?: number; readonly server?: ExecutorId }
  | { readonly type: "ExecutorLostFailure"; readonly causedByApp: boolean }
  | { readonly type: "Resubmitted" }
  | { readonly type: "OtherFailure" };

/** Spark: `ExecutorLossReason`. `Released` is proposed; `Other` comes only from real logs. */
export type LossReason =
  | { readonly type: "KilledByDriver" }
  | { readonly type: "Disassociated" }
  | { readonly type: "Exited"; readonly code: number }
  | { readonly type: "HeartbeatTimedOut" }
  | { readonly type: "WorkerLost" }
  | { readonly type: "Released" }
  /** YARN: what the application master says of a container. */
  | { readonly type: "Preempted" | "OverMemory" | "ContainerAborted" | "ContainerReleased" | "EndedAfterShutdown" }
  /** YARN: the question for a reason failed, or there was no application master to ask, or a new one has come. */
  | { readonly type: "ProcessLost" | "AmLost" }
  /** Kubernetes: a snapshot showed its pod as deleted, or lacked it. */
  | { readonly type: "PodDeleted" | "PodMissing" }
  /** `released` is proposed too: an idle release that drained to its end. */
  | { readonly type: "Decommissioned"; readonly hostLost?: true; readonly released?: true }
  | { readonly type: "Other" };

export interface MapStage {
  readonly stage: number;
  readonly shuffle: string;
}

export type JobResult = "succeeded" | "cancelled" | "failed";

export type ListenerEvent =
  | {
      readonly type: "JobStart";
      readonly job: number;
      readonly stages: readonly number[];
      readonly mapStages?: readonly MapStage[];
      /** By stage, the tasks of those that have yet to be submitted. */
      readonly unsubmitted?: Readonly<Record<number, number>>;
      /** The latest attempts of the others, which it shares with an earlier job. */
      readonly shared?: readonly string[];
    }
  | { readonly type: "JobEnd"; readonly job: number; readonly result: JobResult }
  | {
      readonly type: "StageSubmitted";
      readonly stage: number;
      readonly attempt: number;
      readonly tasks: number;
    }
  | { readonly type: "StageCompleted"; readonly stage: number; readonly attempt: number; readonly failed: boolean }
  | { readonly type: "TaskStart"; readonly task: TaskInfo }
  | {
      readonly type: "TaskEnd";
      readonly task: TaskInfo;
      readonly reason: TaskEndReason;
      readonly leftMapOutput?: boolean;
    }
  | {
      readonly type: "SpeculativeTaskSubmitted";
      readonly stage: number;
      readonly attempt: number;
      readonly index: number;
    }
  | { readonly type: "ExecutorAdded"; readonly executor: ExecutorId; readonly cores: number }
  | { readonly type: "ExecutorRemoved"; readonly executor: ExecutorId; readonly reason: LossReason }
  /** A cached block, or with `shuffle` a map output that was moved there. */
  | { readonly type: "BlockUpdated"; readonly executor: ExecutorId; readonly shuffle?: string }
  | { readonly type: "UnpersistRDD" }
  | { readonly type: "ApplicationEnd" };

export type EventOf<Type extends ListenerEvent["type"]> = Extract<ListenerEvent, { type: Type }>;

/** A log asks for one key task after task, and a new string is slow to look up. */
let lastKey = { stage: 0, attempt: 0, text: "0.0" };

/** Names a stage attempt as Spark's logs do: "1.0". */
export function attemptKey(stage: number, attempt: number): string {
  if (stage !== lastKey.stage || attempt !== lastKey.attempt) lastKey = { stage, attempt, text: `${stage}.${attempt}` };
  return lastKey.text;
}

/** Spark: `TaskFailedReason.countTowardsTaskFailures`. */
export function countsTowardsFailures(reason: TaskEndReason): boolean {
  return reason.type === "ExecutorLostFailure"
    ? reason.causedByApp
    : ["ExceptionFailure", "TaskResultLost", "OtherFailure"].includes(reason.type);
}

/** Whether the loss takes the host's shuffle service with it. */
export function isHostLoss(reason: LossReason): boolean {
  return reason.type === "WorkerLost" || (reason.type === "Decommissioned" && reason.hostLost === true);
}

/** Whether the task's state is KILLED, and the UI counts it so. */
export function countsAsKilled({ type }: TaskEndReason): boolean {
  return type === "TaskKilled" || type === "TaskCommitDenied";
}
