import type { State } from "./cache/slots.ts";
import type { Claim } from "./condition-table.ts";
import type { Cursor } from "./cursor.ts";
import { ClaimMonitor, isOwed, LoopWatch, type Trace } from "./fairness.ts";
import type { Action, Transition } from "./machine.ts";

/** Shortens a trace that breaks a claim, until no single action can be deleted or `allows` says to stop. */
export function shrink(cursor: Cursor, claim: Claim, trace: Trace, allows: () => boolean = () => true): Trace {
  return new Shrinker(cursor, claim, trace, allows).shrink();
}

interface Checkpoint {
  readonly state: State;
  readonly triggered: boolean;
}

class Shrinker {
  private readonly cursor: Cursor;
  private readonly claim: Claim;
  private readonly seeksLoop: boolean;
  private readonly allows: () => boolean;
  private best: Trace;
  /** How things stood before each step of the best trace, as far as attempts have retraced it. */
  private checkpoints: Checkpoint[] = [];

  constructor(cursor: Cursor, claim: Claim, trace: Trace, allows: () => boolean) {
    this.allows = allows;
    this.cursor = cursor;
    this.claim = claim;
    this.seeksLoop = trace.loopStart !== undefined;
    this.best = trace;
  }

  shrink(): Trace {
    this.attempt(this.best.actions, false);
    for (let length = Number.POSITIVE_INFINITY; this.best.actions.length < length; ) {
      length = this.best.actions.length;
      this.deleteChunks();
      if (this.best.actions.length === length) this.deletePairs();
    }
    return this.best;
  }

  private deleteChunks(): void {
    for (let size = Math.max(1, this.best.actions.length >> 1); size > 0; size >>= 1) {
      for (let start = 0; start < this.best.actions.length; ) {
        if (!this.improve(this.best.actions.toSpliced(start, size))) start += size;
      }
    }
  }

  /** Two actions may only go together, such as a fault and the event that makes up for it. */
  private deletePairs(): void {
    const { actions } = this.best;
    for (const [first, { pace }] of actions.entries()) {
      if (pace === "prompt") continue;
      const rest = actions.toSpliced(first, 1);
      if (rest.some((_, second) => this.improve(rest.toSpliced(second, 1)))) return;
    }
  }

  private improve(plan: readonly Action[]): boolean {
    return this.allows() && (this.attempt(plan, false) || this.attempt(plan, true));
  }

  /**
   * Follows a plan, skipping what is no longer enabled, then drains; keeps the run if it breaks the claim sooner.
   * With `standIns`, an actor whose planned move is gone makes another: a deletion can renumber what labels mention.
   */
  private attempt(plan: readonly Action[], standIns: boolean): boolean {
    const { cursor, claim } = this;
    const loop = this.seeksLoop ? new LoopWatch() : undefined;
    const monitor = new ClaimMonitor(cursor, claim);
    // A loop may begin anywhere, so it must be watched for from the start.
    const shared = loop ? 0 : this.sharedSteps(plan);
    const actions = plan.slice(0, shared);
    const start = this.checkpoints[shared];
    cursor.restore(start?.state);
    if (start) monitor.triggered = start.triggered;
    let retraces = !loop;
    for (let next = shared; actions.length < this.best.actions.length; ) {
      if (retraces && actions.length === this.checkpoints.length) {
        this.checkpoints.push({ state: cursor.snapshot(), triggered: monitor.triggered });
      }
      if (monitor.observe()) return this.keep({ actions });
      const [length] = loop?.fairLoops(cursor, claim.goal?.assumesWorkEnds ?? false) ?? [];
      if (length !== undefined && monitor.triggered) return this.keep({ actions, loopStart: actions.length - length });

      let transition: Transition | undefined;
      for (; !transition && next < plan.length; next++) {
        const planned = plan[next];
        transition = planned && (cursor.find(planned) ?? (standIns ? this.standIn(planned) : undefined));
      }
      transition ??= this.longestWaiting(actions);
      if (!transition) return false;
      if (loop && claim.goal && !cursor.holds(claim.goal.condition)) loop.leave(cursor, transition.action);
      else loop?.forget();
      cursor.take(transition);
      retraces &&= transition.action === this.best.actions[actions.length];
      actions.push(transition.action);
    }
    return false;
  }

  /** How many first steps the plan shares with the best trace, up to the last checkpoint. */
  private sharedSteps(plan: readonly Action[]): number {
    let shared = 0;
    while (shared + 1 < this.checkpoints.length && plan[shared] === this.best.actions[shared]) shared++;
    return shared;
  }

  private standIn(planned: Action): Transition | undefined {
    const { candidates } = this.cursor.ruleResult(planned.footprint.index);
    const candidate =
      candidates.find(({ action }) => action.actor === planned.actor) ??
      candidates.find(({ action }) => action.kind === planned.kind);
    return candidate && this.cursor.find(candidate.action);
  }

  private longestWaiting(taken: readonly Action[]): Transition | undefined {
    const withWork = this.claim.goal?.assumesWorkEnds ?? false;
    let best: Transition | undefined;
    for (const transition of this.cursor.enabled()) {
      if (!isOwed(transition.action, withWork)) continue;
      if (!best || taken.lastIndexOf(transition.action) < taken.lastIndexOf(best.action)) best = transition;
    }
    return best;
  }

  private keep(trace: Trace): true {
    this.checkpoints.length = Math.min(this.checkpoints.length, this.sharedSteps(trace.actions) + 1);
    this.best = trace;
    return true;
  }
}
