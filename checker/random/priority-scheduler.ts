import type { Action } from "../machine.ts";
import { ActionMemo } from "./action-memo.ts";
import type { RunProfile } from "./run-profile.ts";
import type { Chooser, VisitedGraph } from "./visited-graph.ts";

/** Chooses transitions by strict priority, as PCT does. A lane with a negative priority is starved. */
export class PriorityScheduler implements Chooser {
  private readonly graph: VisitedGraph;
  private readonly profile: RunProfile;
  private readonly priorities = new ActionMemo((action) => this.priorityOf(action));
  private readonly changed = new Map<number, number>();
  private changes = 0;
  /** Whether the choice under way may fall on a starved lane. */
  private evenStarved = false;
  private starved: number[] = [];

  constructor(graph: VisitedGraph, profile: RunProfile) {
    this.graph = graph;
    this.profile = profile;
  }

  begin(): void {
    if (this.changes > 0) this.changed.clear();
    this.changes = 0;
    this.starved = [];
    this.priorities.forget();
  }

  /** The enabled move of the highest priority at one of the paces. */
  best(paces: number, evenStarved: boolean): Action | undefined {
    this.evenStarved = evenStarved;
    return this.graph.choose(paces, this);
  }

  winner(actions: readonly Action[], count: number): number {
    let best = -1;
    let highest = this.evenStarved ? Number.NEGATIVE_INFINITY : 0;
    let ties = 0;
    for (let at = 0; at < count; at++) {
      const action = actions[at];
      if (!action) continue;
      const priority = this.priorities.of(action);
      if (priority < highest) continue;
      ties = priority > highest ? 1 : ties + 1;
      highest = priority;
      if (ties === 1 || this.profile.random.below(ties) === 0) best = at;
    }
    return best;
  }

  get hasStarved(): boolean {
    return this.starved.length > 0;
  }

  demote(action: Action): void {
    const lane = this.profile.laneOf(action);
    this.starved.push(lane);
    this.change(lane, -1);
  }

  /** Puts one starved lane ahead of all others. */
  promote(): void {
    const [lane] = this.starved.splice(this.profile.random.below(this.starved.length), 1);
    if (lane !== undefined) this.change(lane, 1);
  }

  private change(lane: number, direction: number): void {
    this.changed.set(lane, direction * (1 + ++this.changes));
    this.priorities.forget();
  }

  private priorityOf(action: Action): number {
    const { profile } = this;
    const lane = profile.laneOf(action);
    const changed = this.changed.get(lane);
    if (changed !== undefined) return changed;
    if (!profile.startsStarved(lane)) return profile.rank(lane);
    if (!this.starved.includes(lane)) this.starved.push(lane);
    return profile.rank(lane) - 1;
  }
}
