import type { Rule } from "../system.ts";
import type { AllowedReads } from "./read-tracker.ts";
import type { Slots } from "./slots.ts";

/** A rule with the slots that it declares. */
export interface Footprint extends AllowedReads {
  readonly rule: Rule;
  readonly index: number;
  readonly writable: ReadonlySet<number>;
  readonly sendable: ReadonlySet<number>;
  readonly from: number | undefined;
  /** Its moves take a message and cannot put it back, so each changes the state. */
  readonly consumes: boolean;
}

export function footprintOf(rule: Rule, index: number, slots: Slots): Footprint {
  const { reads = [], writes = [], sends = [] } = rule;
  return {
    rule,
    index,
    title: `The rule for ${rule.kinds.join(", ")} in ${rule.process}`,
    readable: new Set([...reads, ...writes].map((part) => slots.of(part))),
    writable: new Set(writes.map((part) => slots.of(part))),
    sendable: new Set(sends.map((channel) => slots.of(channel))),
    from: rule.from && slots.of(rule.from),
    consumes: rule.from !== undefined && !sends.includes(rule.from),
  };
}
