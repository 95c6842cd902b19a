/**
 * Ghost state: facts that Spark does not keep, recorded for invariants alone. They lie in a part beside Spark's own
 * fields, but its type does not show them, so a reducer cannot read one. Only `World` reveals them.
 */

import type { Draft } from "immer";
import type { Part } from "../../checker/system.ts";

declare const FACTS: unique symbol;

export interface Ghost<Facts> {
  /** Never set: it only carries the type. */
  readonly [FACTS]?: (facts: Facts) => void;
}

type FactsOf<State> = typeof FACTS extends keyof State ? (State extends Ghost<infer Facts> ? Facts : unknown) : unknown;

/** A state with its ghost facts, at every depth. */
export type Observed<State> = State extends readonly (infer Item)[]
  ? readonly Observed<Item>[]
  : State extends object
    ? { readonly [Key in keyof State as Exclude<Key, typeof FACTS>]: Observed<State[Key]> } & FactsOf<State>
    : State;

/** Records facts on a draft. Nothing comes back, so they cannot steer the reducer. */
export function updateGhost<Facts>(draft: Ghost<Facts>, recipe: (facts: Draft<Facts>) => undefined): void {
  recipe(draft as Draft<Facts>);
}

/** A new piece of state, with its first facts. */
export function withGhost<State extends object>(state: NoInfer<State>, facts: NoInfer<FactsOf<State>>): State {
  return Object.assign({}, state, facts);
}

/** For observers outside the model, such as a search for a log's run. */
export function observed<State>(state: State): Observed<State> {
  return state as Observed<State>;
}

/** A part, from its first state and facts. */
export function part<State>(name: string, initial: Observed<State>, owner?: string): Part<State> {
  const byField = !Array.isArray(initial) && Object.keys(Object(initial)).length > 0;
  return { name, ...(owner !== undefined && { owner }), initial: initial as State, byField };
}
