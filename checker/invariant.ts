/** A pure test of one state. */
export interface Condition<World> {
  holds(world: World): boolean;
  /** Says what is wrong in a state where it does not hold. */
  explain?(world: World): string | undefined;
  /** Whether `holds` can do with views, as rules do (`Part.byField`). It is then asked less often. */
  readonly byField?: boolean;
}

/** A test that every subject must pass. */
export interface Quantified<World, Subject = unknown> {
  /** Plain JSON. Tests that share this function share its answers. It gets views, as rules do (`Part.byField`). */
  subjects(world: World): readonly Subject[];
  passes(subject: Subject, world: World): boolean;
}

const quantifiers = new WeakMap<object, Quantified<never>>();

/**
 * Makes a condition's `holds`. Search asks it once for each subject and what else it reads, and not again for each
 * combination of subjects.
 */
export function forAll<World, Subject>(test: Quantified<World, Subject>): (world: World) => boolean {
  const holds = (world: World): boolean => test.subjects(world).every((subject) => test.passes(subject, world));
  quantifiers.set(holds, test);
  return holds;
}

const oneSubject = (): readonly null[] => [null];

/** What `forAll` was given, or else the condition as a test of one subject. */
export function quantified<World>(condition: Condition<World>): Quantified<World> {
  const given = quantifiers.get(condition.holds) as Quantified<World> | undefined;
  return given ?? { subjects: oneSubject, passes: (_, world) => condition.holds(world) };
}

/** A condition answered by something besides the state, so no result that rests on the cache can be trusted. */
export class ImpureCondition extends Error {
  constructor() {
    super("An invariant or witness is not a pure function of the state: it read different parts of equal states");
  }
}

export interface Goal<World> extends Condition<World> {
  /** Whether fairness covers `work` moves. It always covers `prompt` moves and timers, and never `outside` ones. */
  readonly assumesWorkEnds: boolean;
  /** If set, the goal is owed only from a state where this holds until one where the goal does, whatever this does meanwhile. */
  readonly after?: Condition<World>;
}

/** A promise about a system. It is violated when any of its clauses is. */
export interface Invariant<World> {
  readonly name: string;
  readonly description: string;
  /** True in every reachable state. */
  readonly always?: Condition<World>;
  /** Never false for good: not in a state with no fair move left, nor all the way round a weakly fair cycle. */
  readonly eventually?: Goal<World>;
}

/** A state that search should reach, to show that a scenario is not vacuous. */
export interface Witness<World> {
  readonly name: string;
  readonly description: string;
  readonly sometimes: Condition<World>;
}
