import type { Channel, Part } from "../../checker/system.ts";

/** What a piece of the model may touch. The checker stops it from touching more. */
export interface Footprint {
  readonly reads?: readonly Part[];
  readonly writes?: readonly Part[];
  readonly sends?: readonly Channel[];
}

export function union(...footprints: readonly Footprint[]): Required<Footprint> {
  return {
    reads: [...new Set(footprints.flatMap(({ reads = [] }) => reads))],
    writes: [...new Set(footprints.flatMap(({ writes = [] }) => writes))],
    sends: [...new Set(footprints.flatMap(({ sends = [] }) => sends))],
  };
}
