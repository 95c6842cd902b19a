import type { Draft } from "immer";
import { attemptKey, type JobResult, type TaskEndReason, type TaskInfo } from "../../model/kernel/events.ts";
import type { StatusStore, TaskCounts } from "../../model/kernel/state/status.ts";
import { appStatusListener, countTaskEnd, countTaskStart } from "../../model/status/app-status-listener.ts";
import { emptyStatusStore } from "../../model/status/status-store.ts";
import {
  jobAnnouncedTwice,
  negativeCount,
  stageAnnouncedTwice,
  taskAnnouncedTwice,
} from "../../properties/invariants/announcements.ts";
import type { Application } from "../event-log/application.ts";
import type { Logged, LoggedEvent } from "../event-log/logged-event.ts";
import { IdMarks } from "../id-marks.ts";
import type { Violation } from "./result.ts";

/** A subject's mark: whether it started, and above that bit, one more than the position of how it ended. */
const STARTED = 1;
const RESULTS: readonly JobResult[] = ["succeeded", "cancelled", "failed"];

/** The model's own status store, fed in place, with the model's event invariants asked of each touched subject. */
export class Announced {
  readonly store: Draft<StatusStore>;
  taskAttempts = 0;
  private readonly launched = { lowest: Infinity, highest: -Infinity };
  private readonly tasks = new IdMarks();
  private readonly jobs = new IdMarks();
  private readonly stagesOfAttempt = new Map<number, IdMarks>();
  /** One of each type that has occurred. */
  private readonly endReasons: TaskEndReason[] = [];
  /** The first of each invariant and subject. */
  private readonly broken = new Map<string, Violation>();

  constructor(private readonly application: Application) {
    // Executor ids are the only free text among the keys, and `__proto__` is a possible one.
    this.store = { ...emptyStatusStore(application.config), executors: Object.create(null) };
  }

  apply(event: LoggedEvent, line: number): void {
    const {
      store,
      application: { config },
    } = this;
    switch (event.type) {
      case "TaskStart":
        countTaskStart(store, event.task, config);
        this.startTask(event.task, line);
        break;
      case "TaskEnd":
        countTaskEnd(store, event, config);
        if (event.reason.type !== "Resubmitted") this.endTask(event, line);
        this.checkCounts(event.task, line);
        break;
      case "StageSubmitted":
      case "StageCompleted":
        appStatusListener(store, event, config);
        this.markStage(event, line);
        break;
      case "ExecutorAdded":
      case "ExecutorRemoved":
        appStatusListener(store, event, config);
        break;
      case "JobEnd":
        this.endJob(event, line);
    }
  }

  /** Where events are known to be absent, a count goes wrong through no fault of the run. */
  violations(hasGaps: boolean): Violation[] {
    return [...this.broken.values()].filter(({ invariant }) => !hasGaps || invariant !== "honest-counters");
  }

  /** Spark numbers attempts as it launches them, so one that is skipped shows that events are missing. */
  get missingAttempts(): number {
    return Math.max(0, this.launched.highest - this.launched.lowest + 1 - this.taskAttempts);
  }

  private startTask(info: TaskInfo, line: number): void {
    const { launched } = this;
    launched.lowest = Math.min(launched.lowest, Number(info.id));
    launched.highest = Math.max(launched.highest, Number(info.id));
    const mark = this.markTask(info, STARTED);
    if (mark & STARTED)
      this.note("one-outcome", info.id, taskAnnouncedTwice(info.id, { info, starts: 2, outcomes: [] }), line);
  }

  private endTask({ task: info, reason }: Logged<"TaskEnd">, line: number): void {
    const ending = this.tasks.get(Number(info.id)) >> 1;
    // Reading an array at -1 is slow, and nearly every task would.
    const first = ending > 0 && this.endReasons[ending - 1];
    if (first) {
      this.note(
        "one-outcome",
        info.id,
        taskAnnouncedTwice(info.id, { info, starts: 1, outcomes: [first, reason] }),
        line,
      );
      return;
    }
    const known = this.endReasons.findIndex(({ type }) => type === reason.type);
    this.markTask(info, (known < 0 ? this.endReasons.push(reason) : known + 1) << 1);
  }

  /** Returns the mark as it was. */
  private markTask({ id }: TaskInfo, bits: number): number {
    const mark = this.tasks.get(Number(id));
    if (mark === 0) this.taskAttempts += 1;
    this.tasks.set(Number(id), mark | bits);
    return mark;
  }

  private markStage({ type, stage, attempt }: Logged<"StageSubmitted" | "StageCompleted">, line: number): void {
    const marks = this.stagesOfAttempt.get(attempt) ?? new IdMarks();
    this.stagesOfAttempt.set(attempt, marks);
    const key = attemptKey(stage, attempt);
    const bit = type === "StageSubmitted" ? STARTED : 2;
    if (marks.get(stage) & bit) {
      const record = bit === STARTED ? { submissions: 2, completions: 0 } : { submissions: 1, completions: 2 };
      this.note("one-outcome", `Stage ${key}`, stageAnnouncedTwice(key, record), line);
    }
    marks.set(stage, marks.get(stage) | bit);
    this.forgetIfDone(key);
  }

  private endJob({ job, result }: Logged<"JobEnd">, line: number): void {
    const first = RESULTS[(this.jobs.get(job) >> 1) - 1];
    if (first)
      this.note("one-outcome", `Job ${job}`, jobAnnouncedTwice(job, { stages: [], results: [first, result] }), line);
    else this.jobs.set(job, (RESULTS.indexOf(result) + 1) << 1);
  }

  private checkCounts({ stage, stageAttempt, executor }: TaskInfo, line: number): void {
    const key = attemptKey(stage, stageAttempt);
    const row = this.store.stages[key];
    this.checkRow("Stage", key, row, line);
    this.checkRow("Executor", executor, this.store.executors[executor], line);
    if (row?.live === false) this.forgetIfDone(key);
  }

  /** Only this count is ever lowered. */
  private checkRow(kind: string, id: string, row: TaskCounts | undefined, line: number): void {
    if (row && row.activeTasks < 0)
      this.note("honest-counters", `${kind} ${id}`, negativeCount(`${kind} ${id}`, row), line);
  }

  /** Spark's listener updates only live rows, so the others can go. */
  private forgetIfDone(key: string): void {
    if (this.store.stages[key]?.live === false) delete this.store.stages[key];
  }

  private note(invariant: string, subject: string, message: string | undefined, line: number): void {
    if (message === undefined || this.broken.has(invariant + subject)) return;
    this.broken.set(invariant + subject, { invariant, line, message });
  }
}
