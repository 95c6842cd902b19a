import type { Pace } from "./system.ts";

/** A set of paces is these, joined with `|`. */
export const PACE_BITS: Readonly<Record<Pace, number>> = {
  prompt: 1,
  timer: 2,
  late: 4,
  work: 8,
  outside: 16,
  deadline: 32,
};

export const HOLDS_BACK_LATE: number = PACE_BITS.prompt | PACE_BITS.timer;
export const URGENT: number = HOLDS_BACK_LATE | PACE_BITS.deadline;
export const LATE: number = PACE_BITS.late;
export const WORK: number = PACE_BITS.work;
export const OUTSIDE: number = PACE_BITS.outside;
export const ANY_PACE: number = URGENT | LATE | WORK | OUTSIDE;

/** A state's successors come in the order of these sets. */
export const PACE_CLASSES: readonly number[] = [HOLDS_BACK_LATE, LATE, PACE_BITS.deadline, WORK | OUTSIDE];
