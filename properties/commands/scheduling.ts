/** Commands that decide which threads run, and for how long. Deep races need one thread to lag for many steps. */
import type { Action } from "../../checker/machine.ts";
import { Command } from "../../checker/random/command.ts";
import type { Simulation } from "../../checker/random/simulation.ts";

type Model = Simulation<unknown>;

/** Draws the run's priorities and weights. */
export class DrawPriorities extends Command {
  private readonly seed: number;

  constructor(seed: number) {
    super();
    this.seed = seed;
  }

  check(): boolean {
    return true;
  }

  choose(model: Model): Action[] {
    model.drawPriorities(this.seed);
    return [];
  }

  toString(): string {
    return `drawPriorities(${this.seed})`;
  }
}

/** Runs threads by strict priority, as probabilistic concurrency testing (PCT) does, for at most so many steps. */
export class Advance extends Command {
  private readonly steps: number;

  constructor(steps: number) {
    super();
    this.steps = steps;
  }

  check(model: Readonly<Model>): boolean {
    return model.nextByPriority() !== undefined;
  }

  *choose(model: Model): Iterable<Action> {
    for (let step = 0; step < this.steps; step++) {
      const next = model.nextByPriority();
      if (!next) return;
      yield next;
    }
  }

  toString(): string {
    return `advance(${this.steps})`;
  }
}

/** Holds back the thread that would run next. */
export class Starve extends Command {
  check(model: Readonly<Model>): boolean {
    return model.nextByPriority() !== undefined;
  }

  choose(model: Model): Action[] {
    const next = model.nextByPriority();
    if (next) model.priorities.demote(next);
    return [];
  }

  toString(): string {
    return "starve()";
  }
}

/** Puts a starved thread ahead of all others. */
export class Wake extends Command {
  check(model: Readonly<Model>): boolean {
    return model.priorities.hasStarved;
  }

  choose(model: Model): Action[] {
    model.priorities.promote();
    return [];
  }

  toString(): string {
    return "wake()";
  }
}

/** Takes at most so many actions of any kind by weight, then gives the last thread that ran a new weight. */
export class RandomWalk extends Command {
  private readonly steps: number;

  constructor(steps: number) {
    super();
    this.steps = steps;
  }

  check(model: Readonly<Model>): boolean {
    return model.graph.gather() > 0;
  }

  *choose(model: Model): Iterable<Action> {
    for (let step = 0; step < this.steps; step++) {
      const next = model.nextByWeight();
      if (!next) return;
      yield next;
    }
    const last = model.actions.at(-1);
    if (last) model.weights.reweigh(last);
  }

  toString(): string {
    return `randomWalk(${this.steps})`;
  }
}

/** Ends a run. It stops the faults and demands progress: first with tasks that never end, then with tasks that do. */
export class Settle extends Command {
  override readonly finishes = true;

  check(): boolean {
    return true;
  }

  *choose(model: Model): Iterable<Action> {
    yield* model.drain(false);
    yield* model.drain(true);
  }

  toString(): string {
    return "settle()";
  }
}
