/** What a draining executor does with its blocks. */
import type { Witness } from "../../checker/invariant.ts";
import type { Decommissioner } from "../../model/kernel/state/storage.ts";
import type { ExecutorWorld, World } from "../../model/world.ts";
import { sometimes } from "../invariant.ts";
import { announcedSuccess, attempts } from "../invariants/facts.ts";
import type { Scenario } from "../scenario.ts";
import type { Expectation } from "./table.ts";

const conf = { "spark.decommission.enabled": "true", "spark.storage.decommission.enabled": "true" };
const byDriver = { type: "decommission", by: "driver" } as const;
const patched = { spark: "patched" };
const slow = { ...patched, slow: true };

const caching = { jobs: [{ tasks: 1, caches: true }] };
const shuffling = { shuffles: { scan: { tasks: 1 } }, jobs: [{ tasks: 1, reads: ["scan"] }] };

function draining(name: string, scope: Omit<Scenario, "name" | "description">): Scenario {
  return { name, description: name, conf, outside: [byDriver], ...scope };
}

const alone = draining("drain-without-peer", {
  ...shuffling,
  shuffles: { scan: { tasks: 1, caches: true } },
  executors: 1,
});
const outputWithPeer = draining("drain-output-to-peer", {
  ...shuffling,
  executors: 2,
  outside: [{ type: "decommission", by: "signal" }],
});
const orderedWithPeer = draining("drain-output-by-order", { ...shuffling, executors: 2 });
const cacheWithPeer = draining("drain-cache-to-peer", { ...caching, executors: 2 });
const peerCrashes = draining("drain-to-crashed-peer", {
  ...shuffling,
  executors: 2,
  outside: [byDriver, { type: "sigkill" }],
});
const bothDrain = draining("drain-both", { ...shuffling, executors: 2, outside: [byDriver, byDriver] });
const cachePeerCrashes = draining("drain-cache-to-crashed-peer", {
  ...caching,
  executors: 2,
  outside: [byDriver, { type: "sigkill" }],
});

function migrating(
  name: string,
  test: (migration: Decommissioner, executor: ExecutorWorld, world: World) => boolean,
): Witness<World> {
  return sometimes(name, (world) =>
    world.executors.some(
      (each) => each.blocks.decommissioner !== undefined && test(each.blocks.decommissioner, each, world),
    ),
  );
}

const leavesCache = migrating(
  "a drain ends with a cached block left",
  (_, { process, blocks }) => process.finishedDrain === true && blocks.hasCachedBlocks,
);

function outputsLeft({ id, process, blocks }: ExecutorWorld, { executors }: World): string[] {
  const isMoved = (mapId: string): boolean =>
    executors.some((peer) => peer.id !== id && mapId in peer.blocks.shuffleBlocks);
  return process.finishedDrain ? Object.keys(blocks.shuffleBlocks).filter((mapId) => !isMoved(mapId)) : [];
}

const leavesOutput = migrating(
  "a drain ends with a map output that no peer has",
  (_, executor, world) => outputsLeft(executor, world).length > 0,
);
const leavesAcceptedOutput = migrating(
  "a drain leaves behind a map output that the driver accepted",
  (_, executor, world) => outputsLeft(executor, world).some((id) => announcedSuccess(world, { id })),
);
const retried = migrating("an output waits for a second try", ({ queue }) =>
  queue.some(({ failures }) => failures === 1),
);
const peerGivenUp = migrating("a peer is given up", ({ peers }) =>
  Object.values(peers).some((thread) => thread !== "running"),
);

const MIGRATION: readonly Expectation[] = [
  // With no peer, the migration stops and counts as complete.
  { scenario: alone, state: leavesCache, reached: [patched], unreached: [] },
  { scenario: alone, state: leavesOutput, reached: [patched], unreached: [] },
  { scenarios: [alone, cachePeerCrashes], invariant: "drains-keep-their-word", violated: [], notFound: [patched] },
  { scenario: cacheWithPeer, state: leavesCache, reached: [], unreached: [patched] },
  { scenario: outputWithPeer, state: leavesOutput, reached: [], unreached: [patched] },
  // A signal's drain does not wait for a slow launch. The driver hears of the exit first, and takes that task for lost.
  { scenario: outputWithPeer, state: leavesAcceptedOutput, reached: [], unreached: [slow] },
  { scenario: alone, state: leavesAcceptedOutput, reached: [patched], unreached: [] },
  // However slow an upload or its report is, the drain waits for it.
  { scenario: orderedWithPeer, state: leavesOutput, reached: [], unreached: [slow] },
  {
    scenario: orderedWithPeer,
    state: migrating("a drain ends before the driver has recorded a move", ({ found }, { process }, { jvm }) => {
      const calls = Object.values(jvm.stacks).flat();
      return process.finishedDrain === true && calls.some((call) => "mapId" in call && found.includes(call.mapId));
    }),
    reached: [],
    unreached: [slow],
  },
  { scenario: outputWithPeer, state: peerGivenUp, reached: [], unreached: [patched] },
  {
    scenario: outputWithPeer,
    state: migrating("an executor takes itself for a peer", ({ peers }, { id }) => id in peers),
    reached: [],
    unreached: [patched],
  },
  { scenario: peerCrashes, state: peerGivenUp, reached: [patched], unreached: [] },
  {
    scenario: peerCrashes,
    state: retried,
    reached: [patched],
    unreached: [{ ...patched, conf: { "spark.storage.decommission.maxReplicationFailuresPerBlock": "1" } }],
  },
  {
    scenario: bothDrain,
    state: migrating("a scan finds that a peer has begun to drain", ({ peers }) =>
      Object.values(peers).includes("stopping"),
    ),
    reached: [patched],
    unreached: [],
  },
];

const tracked = draining("drain-under-allocation", {
  ...shuffling,
  shuffles: { scan: { tasks: 1, caches: true } },
  executors: 2,
  queues: ["executorManagement"],
  conf: {
    ...conf,
    "spark.dynamicAllocation.enabled": "true",
    "spark.dynamicAllocation.minExecutors": "2",
    "spark.dynamicAllocation.shuffleTracking.enabled": "true",
  },
});

function allocationHears(of: string, test: (tracker: World["monitor"]["trackers"][string]) => boolean): Expectation {
  const state = sometimes(`dynamic allocation hears of ${of} where no task ran`, (world) =>
    Object.entries(world.monitor.trackers).some(
      ([id, tracker]) => test(tracker) && attempts(world).every(({ info }) => info.executor !== id),
    ),
  );
  return { scenario: tracked, state, reached: [patched], unreached: [] };
}

const REPORTS: readonly Expectation[] = [
  allocationHears("a cached block", ({ hasCachedBlocks }) => hasCachedBlocks),
  allocationHears("a map output", ({ shuffles }) => shuffles.length > 0),
];

const large = { ...patched, conf: { "spark.shuffle.mapOutput.minSizeForBroadcast": "0" } };

const LOCATIONS: readonly Expectation[] = [
  {
    scenario: outputWithPeer,
    state: sometimes("a shuffle's locations are broadcast", ({ mapOutputs }) => mapOutputs.serialized === true),
    reached: [large],
    unreached: [patched],
  },
  {
    scenario: outputWithPeer,
    state: sometimes(
      "locations are broadcast before the shuffle has a reader",
      (world) => world.mapOutputs.serialized === true && attempts(world).every(({ info }) => info.stage === 0),
    ),
    reached: [],
    unreached: [large],
  },
];

export const STORAGE: readonly Expectation[] = [...MIGRATION, ...REPORTS, ...LOCATIONS];
