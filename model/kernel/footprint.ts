import type { Channel, Part } from "../../checker/system.ts";

/** What a piece of the model may touch. The checker stops it from touching more. */
export interface Footprint {
  readonly reads?: readonly Part[];
  readonly writes?: readonly Part[];
  readonly sends?: readonly Channel[];
}

export function union(...footprints: readonly Footprint[]): Required<Footprint> {
  const all: { reads: Part[]; writes: Part[]; sends: Channel[] } = { reads: [], writes: [], sends: [] };
  for (const { reads = [], writes = [], sends = [] } of footprints) {
    addNew(all.reads, reads);
    addNew(all.writes, writes);
    addNew(all.sends, sends);
  }
  return all;
}

function addNew<Holder>(holders: Holder[], others: readonly Holder[]): void {
  for (const holder of others) if (!holders.includes(holder)) holders.push(holder);
}
