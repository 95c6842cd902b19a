import type { Footprint } from "../cache/footprint.ts";
import type { Packing } from "../cache/packing.ts";
import { PACE_BITS, PACE_CLASSES } from "../paces.ts";

/** Few combinations of so many bits occur, so one memo can hold them all. */
const MOST_SHARED_BITS = 15;

/** Neighbouring rules of one class of pace. */
export interface RuleGroup {
  readonly paceClass: number;
  readonly members: Footprint[];
  /** All that they may touch. */
  slots: ReadonlySet<number>;
}

/** Joins rules, in the order of their successors, for as long as they touch few bits of the key between them. */
export function ruleGroups(footprints: readonly Footprint[], packing: Packing): RuleGroup[] {
  return PACE_CLASSES.flatMap((paceClass) => {
    const groups: RuleGroup[] = [];
    for (const footprint of footprints.filter(({ rule }) => PACE_BITS[rule.pace] & paceClass)) {
      const { readable, sendable, from } = footprint;
      const slots = new Set([...readable, ...sendable, from ?? []].flat());
      const last = groups.at(-1);
      const together = new Set([...(last?.slots ?? []), ...slots]);
      if (last && packing.bitsOf(together) <= Math.max(MOST_SHARED_BITS, packing.bitsOf(last.slots))) {
        last.members.push(footprint);
        last.slots = together;
      } else groups.push({ paceClass, members: [footprint], slots });
    }
    return groups;
  });
}
