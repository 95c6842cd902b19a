import type { Action } from "../machine.ts";
import { ActionMemo } from "./action-memo.ts";
import type { RunProfile } from "./run-profile.ts";
import type { Chooser, VisitedGraph } from "./visited-graph.ts";

/** So small that an event which is not yet due happens only when nothing else can. */
const HELD_BACK = 1e-9;

/** Chooses transitions at random, by weights that differ between lanes a thousandfold in some runs. */
export class WeightedScheduler implements Chooser {
  private readonly graph: VisitedGraph;
  private readonly profile: RunProfile;
  private readonly weights = new ActionMemo((action) => this.weightOf(action));
  private readonly dueTimes = new ActionMemo((action) => this.profile.dueAt(action));
  private readonly shares: number[] = [];
  private redrawn: number[] = [];
  private even = false;
  /** That of the draw under way. */
  private step = 0;

  constructor(graph: VisitedGraph, profile: RunProfile) {
    this.graph = graph;
    this.profile = profile;
  }

  begin(): void {
    this.redrawn = [];
    this.even = false;
    this.weights.forget();
    this.dueTimes.forget();
  }

  /** An enabled move at one of the paces, as of this step of the run. */
  draw(paces: number, step: number): Action | undefined {
    this.step = step;
    return this.graph.choose(paces, this);
  }

  reweigh(action: Action): void {
    this.redrawn.push(this.profile.laneOf(action));
    this.weights.forget();
  }

  /** Gives all lanes one weight for the rest of the run. */
  level(): void {
    this.even = true;
    this.weights.forget();
  }

  winner(actions: readonly Action[], count: number): number {
    if (count === 1) return 0;
    const { shares, step } = this;
    let total = 0;
    for (let at = 0; at < count; at++) {
      const action = actions[at];
      if (!action) continue;
      const share = action.pace === "outside" && step < this.dueTimes.of(action) ? HELD_BACK : this.weights.of(action);
      shares[at] = share;
      total += share;
    }
    let left = this.profile.random.fraction() * total;
    for (let at = 0; at < count - 1; at++) {
      left -= shares[at] ?? 0;
      if (left < 0) return at;
    }
    return count - 1;
  }

  private weightOf(action: Action): number {
    if (this.even) return 1;
    const lane = this.profile.laneOf(action);
    return this.profile.weight(action, lane, this.redrawn.lastIndexOf(lane) + 1);
  }
}
