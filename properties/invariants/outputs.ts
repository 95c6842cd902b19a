import { flatProjection, projection } from "../../checker/projection.ts";
import { memoised } from "../../model/kernel/collections.ts";
import { attemptKey, type ExecutorId, isHostLoss, type TaskInfo } from "../../model/kernel/events.ts";
import type { TaskSetManager, World } from "../../model/world.ts";
import { invariant, never } from "../clause.ts";
import type { SparkInvariant } from "../invariant.ts";
import { announcedSuccess, fetchFailures, holdersOf, successesOf } from "./facts.ts";

interface Listing {
  readonly shuffle: string;
  readonly partition: number;
  readonly server: ExecutorId;
}

interface Written extends Listing {
  readonly info: TaskInfo;
  /** Its task set's epoch, and whether a success there may have followed a loss. */
  readonly epoch: number;
  readonly mayBeLate: boolean;
}

export const soundMapOutputs: SparkInvariant = invariant({
  name: "sound-map-outputs",
  description:
    "The driver lists map output where it was written or moved to, and gives it up when, and only when, its server is in doubt",
  appliesTo: ({ shuffles }) => shuffles !== undefined,
  clauses: [
    never("never-written", "failure", "Shuffle data is listed where it was never written", function* (world) {
      for (const listing of listings(world.mapOutputs.locations)) {
        if (copiesAt(world, listing).length === 0) yield `${describe(listing)}, which never wrote it.`;
      }
    }),
    never("kept-after-failure", "failure", "Shuffle data stays listed after a fetch of it failed", function* (world) {
      const failures = fetchFailures(world);
      if (failures.length === 0) return;
      for (const listing of listings(world.mapOutputs.locations)) {
        const copies = failures.some(({ server }) => server === listing.server) ? copiesAt(world, listing) : [];
        if (copies.length > 0 && copies.every((copy) => predatesFailedFetch(world, copy)))
          yield `${describe(listing)}, though a fetch from there has failed since its stage began.`;
      }
    }),
    never("given-up", "failure", "Sound shuffle data is thrown away and computed again", function* (world) {
      const written = writtenOutputs(world);
      for (const { shuffle, partition, info } of written) {
        if (world.mapOutputs.locations[shuffle]?.[partition] !== undefined || !announcedSuccess(world, info)) continue;
        if (copiesOf(written, shuffle, partition).some((copy) => isInDoubt(world, copy))) continue;
        if (info.stage in world.dag.stages)
          yield `Output ${partition} of ${shuffle} is given up, though its server is well.`;
      }
    }),
  ],
});

/** What the map output tracker lists. */
const listings = memoised((locations: World["mapOutputs"]["locations"]): readonly Listing[] =>
  Object.entries(locations).flatMap(([shuffle, servers]) =>
    Object.entries(servers).map(([partition, server]) => ({ shuffle, partition: Number(partition), server })),
  ),
);

function describe({ shuffle, partition, server }: Listing): string {
  return `Output ${partition} of ${shuffle} is listed on ${server}`;
}

/** The attempts that wrote an output where it is listed. */
function copiesAt(world: World, { shuffle, partition, server }: Listing): Written[] {
  return copiesOf(writtenOutputs(world), shuffle, partition).filter((copy) => copy.server === server);
}

const outputsAsWritten = flatProjection((set: TaskSetManager): readonly Written[] => {
  const { attempts, output, epoch } = set;
  if (!("shuffle" in output)) return [];
  const mayBeLate = Object.values(attempts).some(({ state, succeededLate }) => state === "failed" || succeededLate);
  const { shuffle } = output;
  return successesOf(set).map(({ info, partition }) => ({
    shuffle,
    partition,
    server: info.executor,
    info,
    epoch,
    mayBeLate,
  }));
});

/** Each output where it was written, and wherever it was sent since. */
function writtenOutputs(world: World): readonly Written[] {
  const originals = outputsAsWritten(world.scheduler.taskSets);
  if (!world.settings.decommission.storage) return originals;
  return originals.flatMap((written) => [
    written,
    ...holdersOf(world, written.info).map(({ id }) => ({ ...written, server: id })),
  ]);
}

const stageAttempts = projection(({ attempt, epoch, stage }: TaskSetManager) => ({ attempt, epoch, stage }));

function copiesOf(written: readonly Written[], shuffle: string, partition: number): Written[] {
  return written.filter((copy) => copy.shuffle === shuffle && copy.partition === partition);
}

/** Whether a stage attempt that is no older than this output's has failed, for fetches from its server alone. */
function predatesFailedFetch(world: World, { server, epoch: writtenIn }: Written): boolean {
  const announced = fetchFailures(world);
  return stageAttempts(world.scheduler.taskSets).some(({ stage, attempt, epoch }) => {
    if (epoch < writtenIn) return false;
    const failures = announced.filter(({ info }) => info.stage === stage && info.stageAttempt === attempt);
    if (failures.length === 0 || failures.some((failure) => failure.server !== server)) return false;
    return world.history.stages[attemptKey(stage, attempt)]?.failed && stage in world.dag.stages;
  });
}

function isInDoubt(world: World, { server, mayBeLate }: Written): boolean {
  if (fetchFailures(world).some((failure) => failure.server === server)) return true;
  const loss = world.scheduler.losses[server];
  if (!loss && !world.scheduler.awaitingLossReason[server]) return false;
  // The shuffle service outlives an executor. The DAG scheduler doubts a success that follows the loss.
  return !world.settings.shuffleService || (loss !== undefined && isHostLoss(loss)) || mayBeLate;
}
