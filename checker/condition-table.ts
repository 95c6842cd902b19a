import type { Condition, Invariant } from "./invariant.ts";
import type { Questions } from "./result.ts";

/** An `eventually` clause, by its index among the machine's conditions. */
export interface GoalClause {
  readonly condition: number;
  readonly assumesWorkEnds: boolean;
  readonly after: number | undefined;
}

/** An invariant, with its clauses as indexes among the machine's conditions. */
export interface Claim {
  readonly name: string;
  readonly always: number | undefined;
  readonly goal: GoalClause | undefined;
}

/** A witness, as a condition that is false where the witness is reached. */
export interface Target {
  readonly name: string;
  readonly unreached: number;
}

/** Questions, flattened into the conditions that a machine caches. */
export class ConditionTable<World> {
  readonly conditions: Condition<World>[] = [];
  readonly claims: readonly Claim[];
  readonly targets: readonly Target[];

  constructor({ invariants, witnesses = [] }: Questions<World>) {
    this.claims = invariants.map((invariant) => this.claimOf(invariant));
    this.targets = witnesses.map(({ name, sometimes }) => ({
      name,
      unreached: this.add({ holds: (world) => !sometimes.holds(world) }),
    }));
  }

  private claimOf({ name, always, eventually }: Invariant<World>): Claim {
    return {
      name,
      always: always && this.add(always),
      goal: eventually && {
        condition: this.add(eventually),
        assumesWorkEnds: eventually.assumesWorkEnds,
        after: eventually.after && this.add(eventually.after),
      },
    };
  }

  private add(condition: Condition<World>): number {
    return this.conditions.push(condition) - 1;
  }
}

/** The conditions to test in every state, as a mask for `Cursor.holdsAll`. */
export function watchMask(claims: Iterable<Claim>, targets: Iterable<Target>): Int32Array {
  return maskOf([
    ...[...claims].flatMap(({ always }) => always ?? []),
    ...[...targets].map(({ unreached }) => unreached),
  ]);
}

export function maskOf(conditions: readonly number[]): Int32Array {
  const mask = new Int32Array((Math.max(-1, ...conditions) >> 5) + 1);
  for (const condition of conditions) mask[condition >> 5] = (mask[condition >> 5] ?? 0) | (1 << condition);
  return mask;
}
