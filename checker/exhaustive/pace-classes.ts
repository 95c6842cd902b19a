import type { Pace } from "../system.ts";

/** Successors come in the order of these classes, which join with `|`. An urgent move holds late ones back. */
export const URGENT = 1;
export const LATE = 2;
export const DEADLINE = 4;
/** Fairness owes a move of any other class, even if work never ends. */
export const OPTIONAL = 8;

export const PACE_CLASSES: Readonly<Record<Pace, number>> = {
  prompt: URGENT,
  timer: URGENT,
  late: LATE,
  deadline: DEADLINE,
  work: OPTIONAL,
  outside: OPTIONAL,
};
