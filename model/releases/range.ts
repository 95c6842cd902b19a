import semver from "semver";

/** The oldest release that is modelled. What came before it counts as coming with it. */
export const OLDEST = "2.4.0";

/** The releases that have something: a fix, a trait or a key. */
export interface Range {
  /** The lowest version that has it, be that by a backport. Absent if no release has it. */
  readonly since?: string;
  /** Later releases that lack it all the same, each a version or a span such as `3.1.0 - 3.1.2`. */
  readonly except?: readonly string[];
  /** The first release that has it no more. */
  readonly until?: string;
}

/** By range and version. A check configures thousands of Sparks, and parsing versions would be most of that. */
const answers = new WeakMap<Range, Map<string, boolean>>();

export function includes(range: Range, version: string): boolean {
  const known = answers.get(range)?.get(version);
  if (known !== undefined) return known;
  const answer = spans(range, version);
  answers.set(range, (answers.get(range) ?? new Map<string, boolean>()).set(version, answer));
  return answer;
}

function spans({ since, except = [], until }: Range, version: string): boolean {
  if (since === undefined || semver.lt(version, since) || (until && semver.gte(version, until))) return false;
  return !except.some((span) => semver.satisfies(version, span));
}

/** Such as "3.0.3 and later, except 3.1.0 to 3.1.2". */
export function rangeText({ since, except = [], until }: Range): string {
  if (since === undefined) return "no release";
  const gaps = except.length > 0 ? `, except ${except.join(" and ").replaceAll(" - ", " to ")}` : "";
  if (until === undefined) return `${since} and later${gaps}`;
  return `releases ${since === OLDEST ? "" : `from ${since} and `}before ${until}${gaps}`;
}
