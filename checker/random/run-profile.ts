import type { Action } from "../machine.ts";
import { hashText, RandomSource } from "./random-source.ts";

/** What is drawn about a lane. A lane's later weights use the numbers after `weight`. */
const QUESTIONS = { rank: 0, starved: 1, early: 2, due: 3, weight: 4 };
/** An outside event that is held back is let go within this share of a typical run. */
const LATEST_DUE = 0.8;

/** Hashes of what an action is called. Its id would do, but that depends on what the cache has seen. */
interface Tags {
  readonly thread: number;
  readonly source: number;
  readonly kind: number;
}

/**
 * How one run treats threads and outside events. Each run draws its own, since no one mix suits every race.
 * A lane is what gets one priority or weight: a kind of outside event, and otherwise a thread or one rule of a thread.
 */
export class RunProfile {
  readonly random = new RandomSource();
  /** Whether work ends as soon as its priority allows, or only when a command lets it. */
  eagerWork = false;
  /** By action id. */
  private readonly tags: (Tags | undefined)[] = [];
  private byThread = false;
  private starvedShare = 0;
  private earlyShare = 0;
  private start = 0;
  private horizon = 0;
  /** Weights are e to a power. This is the width of that power's range, and how far it is lowered for some paces. */
  private spread = 0;
  private reluctance = 0;
  private timerReluctance = 0;

  draw(seed: number, step: number, typicalLength: number): void {
    const { random } = this;
    random.reset(seed);
    this.eagerWork = random.below(3) === 0;
    this.byThread = random.below(2) === 0;
    this.starvedShare = random.among([0, 0, 0.1, 0.2]);
    this.earlyShare = random.among([0.3, 0.6]);
    this.start = step;
    this.horizon = LATEST_DUE * Math.max(typicalLength - step, typicalLength / 4);
    this.spread = random.among([3, 8]);
    this.reluctance = random.among([0, 2, 4]);
    this.timerReluctance = random.among([0, this.reluctance]);
  }

  laneOf(action: Action): number {
    const tags = (action.id < this.tags.length && this.tags[action.id]) || this.tag(action);
    if (action.pace === "outside") return tags.kind;
    return this.byThread ? tags.thread : tags.source;
  }

  rank(lane: number): number {
    return this.random.about(lane, QUESTIONS.rank);
  }

  startsStarved(lane: number): boolean {
    return this.random.about(lane, QUESTIONS.starved) < this.starvedShare;
  }

  /** The step before which an action is held back. Without this, faults that happen once are all spent early. */
  dueAt(action: Action): number {
    if (action.pace !== "outside") return 0;
    const lane = this.laneOf(action);
    if (this.random.about(lane, QUESTIONS.early) < this.earlyShare) return 0;
    return this.start + Math.floor(this.random.about(lane, QUESTIONS.due) * this.horizon);
  }

  weight({ pace }: Action, lane: number, redraws: number): number {
    const luck = this.random.about(lane, QUESTIONS.weight + redraws) - 0.5;
    if (pace === "prompt") return Math.exp(luck * this.spread);
    if (pace === "outside") return Math.exp(luck * 3 - this.reluctance);
    return Math.exp(
      luck * this.spread - (pace === "timer" || pace === "deadline" ? this.timerReluctance : this.reluctance),
    );
  }

  private tag(action: Action): Tags {
    const thread = `${action.process}\n${action.actor}`;
    const tags = {
      thread: hashText(thread),
      source: hashText(`${thread}\n${action.footprint.index}`),
      kind: hashText(action.kind),
    };
    while (this.tags.length <= action.id) this.tags.push(undefined);
    this.tags[action.id] = tags;
    return tags;
  }
}
