import { IntList } from "../collections/int-list.ts";
import { PairTable } from "../collections/pair-table.ts";
import type { Action } from "../machine.ts";
import { OUTSIDE } from "../paces.ts";
import { RandomSource } from "./random-source.ts";
import type { VisitedGraph } from "./visited-graph.ts";

/** Most bugs show within this many fresh runs, and before that everything looks rare. */
const UNGUIDED_RUNS = 200;
/** The share of guided runs: half at first, and more once fresh runs have had a long turn. */
const SHARE = 0.5;
const LONG_SEARCH = { runs: 2000, share: 0.75 };
/** A guided run takes the rarest of so many races, drawn at random. */
const DRAWS = 8;
/** It begins just after that race, or a little before. */
const STEPS_BACK = [0, 0, 1, 5];
const MOST_RACES = 100_000;

/**
 * A race is one action taken while another, or the same, was on offer.
 *
 * Remembers how runs got to races that few states have. A deep bug needs one lucky order and then another; starting
 * again after the first adds those two costs, where starting afresh multiplies them.
 */
export class Coverage {
  private readonly random = new RandomSource();
  /** By race: in how many states it was seen, and how many runs began there. */
  private readonly counts = new IntList();
  /** One of the runs that have it, and that run's length just afterwards. */
  private readonly runs: (readonly Action[])[] = [];
  private readonly lengths = new IntList();
  /** From the ids of two actions to 1 + the index of their race. */
  private readonly numbers = new PairTable();

  constructor(seed: number) {
    this.random.reset(seed);
  }

  /** Call it when a run is about to leave a state in a new way. `run` may go on growing. */
  note(run: readonly Action[], taken: Action, graph: VisitedGraph): void {
    const count = graph.gather();
    const offered = graph.actions;
    // With every fault spent there is less to try, so only the action itself is counted.
    let hasFaultLeft = false;
    for (let at = 0; at < count; at++) {
      hasFaultLeft ||= offered[at]?.paceBit === OUTSIDE && offered[at] !== taken;
    }
    const { counts, numbers } = this;
    for (let at = 0; at < count; at++) {
      const waiting = offered[at];
      if (!waiting || (!hasFaultLeft && waiting !== taken)) continue;
      let race = numbers.get(taken.id + 1, waiting.id) - 1;
      if (race >= 0) {
        if (this.random.below(this.countAgain(race)) > 0) continue;
      } else if (counts.length < MOST_RACES) {
        race = counts.push(1);
        this.lengths.push(0);
        numbers.add(taken.id + 1, waiting.id, race + 1);
      } else continue;
      this.runs[race] = run;
      this.lengths.items[race] = run.length + 1;
    }
  }

  /** How the next run should begin, after so many: with nothing, or with the way to a rare race. */
  opening(runs: number): readonly Action[] {
    const { random, counts } = this;
    if (runs < UNGUIDED_RUNS || random.fraction() >= (runs < LONG_SEARCH.runs ? SHARE : LONG_SEARCH.share)) return [];
    let rarest = random.below(counts.length);
    for (let drawn = 1; drawn < DRAWS; drawn++) {
      const race = random.below(counts.length);
      if (counts.at(race) < counts.at(rarest)) rarest = race;
    }
    const run = this.runs[rarest];
    if (!run) return [];
    // The try counts, or a race that stays rare would get them all.
    this.countAgain(rarest);
    return run.slice(0, Math.max(0, this.lengths.at(rarest) - random.among(STEPS_BACK)));
  }

  private countAgain(race: number): number {
    const count = this.counts.at(race) + 1;
    this.counts.items[race] = count;
    return count;
  }
}
