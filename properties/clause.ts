/** How a built-in invariant is written: as clauses, each of which yields a sentence for every problem in a state. */
import { type Condition, forAll, type Invariant } from "../checker/invariant.ts";
import { InputError } from "../model/input-error.ts";
import type { ClusterName } from "../model/releases/config.ts";
import type { World } from "../model/world.ts";
import type { Clause, Harm, SparkInvariant } from "./invariant.ts";

/** Search caches the answer by the parts that were read, so read the rarest condition first, and return early. */
export type Problems = ((world: World) => Iterable<string | undefined>) | EachSubject;

export type ProblemOf<Subject> = (subject: Subject, world: World) => string | undefined;

/** See `invariants/subjects.ts`. */
export interface EachSubject<Subject = unknown> {
  subjects(world: World): readonly Subject[];
  problemOf(subject: Subject, world: World): string | undefined;
}

export function firstProblem<Subject>(
  subjects: readonly Subject[],
  problemOf: ProblemOf<Subject>,
  world: World,
): string | undefined {
  for (const subject of subjects) {
    const problem = problemOf(subject, world);
    if (problem !== undefined) return problem;
  }
  return undefined;
}

/** No state has such a problem. */
export function never(name: string, harm: Harm, symptom: string, problems: Problems): Clause {
  return { name, harm, symptom, always: none(problems) };
}

/** No such problem stays for good, even if no task ever reaches its end. */
export function neverForGood(name: string, harm: Harm, symptom: string, problems: Problems): Clause {
  return { name, harm, symptom, eventually: { ...none(problems), assumesWorkEnds: false } };
}

/** No such problem stays for good, provided that tasks reach their end. */
export function neverOnceWorkEnds(name: string, harm: Harm, symptom: string, problems: Problems): Clause {
  return { name, harm, symptom, eventually: { ...none(problems), assumesWorkEnds: true } };
}

/** Clauses about one cluster manager. They are not asked elsewhere, so they may read its part of `World`. */
export function onlyOn(cluster: ClusterName, clauses: readonly Clause[]): Clause[] {
  const guard = ({ holds, explain, byField }: Condition<World>): Condition<World> => ({
    byField,
    holds: (world) => world.clusterManager !== cluster || holds(world),
    explain,
  });
  return clauses.map(({ always, eventually, ...heading }) => ({
    ...heading,
    clusters: [cluster],
    ...(always && { always: guard(always) }),
    ...(eventually && { eventually: { ...eventually, ...guard(eventually) } }),
  }));
}

function none(problems: Problems): Condition<World> {
  if ("subjects" in problems) {
    const { subjects, problemOf } = problems;
    return {
      holds: forAll({ subjects, passes: (subject, world) => problemOf(subject, world) === undefined }),
      explain: (world) => firstProblem(subjects(world), problemOf, world),
      byField: true,
    };
  }
  const explain = (world: World): string | undefined => {
    for (const problem of problems(world)) if (problem !== undefined) return problem;
    return undefined;
  };
  return { holds: (world) => explain(world) === undefined, explain, byField: true };
}

type Definition = Pick<SparkInvariant, "name" | "description" | "appliesTo"> & { readonly clauses: readonly Clause[] };

/** Its own `always` and `eventually` join those of its clauses. They judge a saved file that names no clause. */
export function invariant(definition: Definition): SparkInvariant {
  const conditions = definition.clauses.flatMap(({ always }) => always ?? []);
  // Goals with a trigger cannot be joined. Every file that breaks one names its clause.
  const goals = definition.clauses.flatMap(({ eventually }) => (eventually?.after ? [] : (eventually ?? [])));
  const assumesWorkEnds = goals.some((goal) => goal.assumesWorkEnds);
  return {
    ...definition,
    ...(conditions.length > 0 && { always: allOf(conditions) }),
    ...(goals.length > 0 && { eventually: { ...allOf(goals), assumesWorkEnds } }),
  };
}

function allOf(conditions: readonly Condition<World>[]): Condition<World> {
  return {
    holds: (world) => conditions.every((condition) => condition.holds(world)),
    explain: (world) => conditions.find((condition) => !condition.holds(world))?.explain?.(world),
  };
}

/** The clauses that speak of this cluster manager. With none, the invariant is not checked there. */
export function clausesOn(invariant: SparkInvariant, cluster: ClusterName = "standalone"): Clause[] {
  return clausesOf(invariant).filter((clause) =>
    [invariant, clause].every(({ clusters }) => clusters?.includes(cluster) ?? true),
  );
}

export function clausesOf({ name, description, harm, clauses, always, eventually }: SparkInvariant): readonly Clause[] {
  const heading = { symptom: description || name, ...(harm && { harm }) };
  return (
    clauses ?? [
      ...(always ? [{ name: "always", ...heading, always }] : []),
      ...(eventually ? [{ name: "eventually", ...heading, eventually }] : []),
    ]
  );
}

/** The same invariant, with every test that it makes of a state replaced. */
export function mapConditions(
  invariant: SparkInvariant,
  replace: (condition: Condition<World>) => Condition<World>,
): SparkInvariant {
  const replaceIn = <Holder extends Pick<Clause, "always" | "eventually">>(holder: Holder): Holder => {
    const { always, eventually: goal } = holder;
    const eventually = goal && { ...goal, ...replace(goal), after: goal.after && replace(goal.after) };
    return { ...holder, always: always && replace(always), eventually };
  };
  return { ...replaceIn(invariant), clauses: invariant.clauses?.map(replaceIn) };
}

/** What the checker is asked, for one clause or else for the whole invariant. */
export function claimOf(invariant: SparkInvariant, clause?: string): Invariant<World> {
  if (clause === undefined) return invariant;
  const clauses = clausesOf(invariant);
  const found = clauses.find(({ name }) => name === clause);
  if (!found) {
    const known = clauses.map(({ name }) => name).join(", ");
    throw new InputError(`the invariant "${invariant.name}" has no clause "${clause}"; it has ${known}`);
  }
  const { symptom, always, eventually } = found;
  return { name: `${invariant.name}/${clause}`, description: symptom, always, eventually };
}
