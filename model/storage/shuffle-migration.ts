/** Spark: the shuffle threads of `BlockManagerDecommissioner`. */

import { BLOCK_MANAGER_MASTER_THREAD } from "../driver/map-output-tracker.ts";
import { stageAttemptOf } from "../driver/task-set-manager.ts";
import { call, nextCalls } from "../jvm/threads.ts";
import { addTo, entry } from "../kernel/collections.ts";
import type { ExecutorId, TaskId } from "../kernel/events.ts";
import type { Context, Layout, Node, View } from "../kernel/layout.ts";
import { nodeOf } from "../kernel/layout.ts";
import type { Rules } from "../kernel/rule.ts";
import { executorRule } from "../kernel/rule.ts";
import type { BlockManager, Decommissioner } from "../kernel/state/storage.ts";
import { post } from "../status/listener-bus.ts";
import { SCAN_CLEAN, SCAN_FINDS, UPLOAD } from "./actions.ts";
import { answerOf, migrationOf, peersOf, uploading } from "./peers.ts";

const SCAN_THREAD = "block-manager-decommission-shuffle";
const SCAN = "BlockManagerDecommissioner.refreshMigratableShuffleBlocks";

/** A scan comes every 30 s, so it can fall just after anything. One that finds nothing new is no move. */
export function scanRule(layout: Layout, node: Node): Rules<typeof SCAN_FINDS> {
  return executorRule(layout, node, {
    pace: "deadline",
    actions: SCAN_FINDS,
    touches: [uploading(layout)],
    options: (view) => {
      const migration = migrationOf(view, node);
      if (migration?.shuffles !== "left") return [];
      // The list of peers is cached for 60 s, so every other scan goes by the one before. A new one comes from the master.
      const masterIsFree = !view.read(layout.driver.jvm).stacks[BLOCK_MANAGER_MASTER_THREAD];
      const ways = [...(masterIsFree ? [false] : []), ...(Object.keys(migration.peers).length > 0 ? [true] : [])];
      return ways.map((cachedPeers) => ({
        thread: SCAN_THREAD,
        kind: SCAN,
        args: { cachedPeers },
        run: (context) => scan(context, node, cachedPeers),
      }));
    },
  });
}

function scan(context: Context, node: Node, cachedPeers: boolean): void {
  const blocks = context.edit(node.blocks);
  const migration = entry(blocks, "decommissioner");
  for (const mapId of newOutputs(blocks)) {
    addTo(migration.found, mapId);
    migration.queue.push({ mapId, failures: 0 });
  }
  const peers = cachedPeers ? Object.keys(migration.peers) : peersOf(context, node);
  for (const [peer, thread] of Object.entries(migration.peers))
    if (thread === "running" && !peers.includes(peer)) migration.peers[peer] = "stopping";
  for (const peer of peers) migration.peers[peer] ??= "running";
  if (Object.values(migration.peers).includes("running")) return;
  context.say("has no working peer, so it stops, which counts as done");
  migration.shuffles = "stopped";
}

/** Spark sorts them by shuffle and then by task id, for which the stage and then the name stand in. */
function newOutputs({ shuffleBlocks, decommissioner }: BlockManager): TaskId[] {
  const stageOf = (mapId: TaskId): number => Number(stageAttemptOf(mapId));
  return Object.keys(shuffleBlocks)
    .filter((mapId) => !decommissioner?.found.includes(mapId))
    .sort()
    .sort((one, other) => stageOf(one) - stageOf(other));
}

/** The scan that finds an output is never the clean one, which therefore comes 30 s after it. */
export function cleanScanRule(layout: Layout, node: Node): Rules<typeof SCAN_CLEAN> {
  return executorRule(layout, node, {
    pace: "late",
    actions: SCAN_CLEAN,
    touches: [uploading(layout)],
    options: (view) => {
      const migration = migrationOf(view, node);
      if (migration?.shuffles !== "left" || migration.queue.length > 0) return [];
      // The first scan also looks for peers, and leaves at least one unless it stops.
      if (Object.keys(migration.peers).length === 0) return [];
      if (newOutputs(view.read(node.blocks)).length > 0 || awaitsReport(view, migration)) return [];
      const run = ({ edit }: Context): void => {
        entry(edit(node.blocks), "decommissioner").shuffles = "clean";
      };
      return [{ thread: SCAN_THREAD, kind: SCAN, args: { clean: true }, run }];
    },
  });
}

/** An upload returns only once the driver has answered the peer's report. */
function awaitsReport({ driver, read }: View, { found }: Decommissioner): boolean {
  return nextCalls(read(driver.jvm)).some(({ next }) => "mapId" in next && found.includes(next.mapId));
}

/** Each peer has a thread, and any of them may take the next output. */
export function uploadRule(layout: Layout, node: Node): Rules<typeof UPLOAD> {
  return executorRule(layout, node, {
    pace: "prompt",
    actions: UPLOAD,
    touches: [uploading(layout)],
    options: (view) => {
      const migration = migrationOf(view, node);
      const mapId = migration?.queue[0]?.mapId;
      if (!migration || mapId === undefined || view.read(view.driver.jvm).stacks[reportThread(view, mapId)]) return [];
      return Object.keys(migration.peers)
        .filter((peer) => migration.peers[peer] !== "stopped")
        .map((peer) => ({
          thread: `migrate-shuffles to ${peer}`,
          kind: "ShuffleMigrationRunnable.run",
          args: { mapId, peer },
          run: (context) => upload(context, node, peer),
        }));
    },
  });
}

function reportThread({ config }: View, mapId: TaskId): string {
  return config.has("SPARK-36782") ? `block-manager-ask for ${mapId}` : BLOCK_MANAGER_MASTER_THREAD;
}

function upload(context: Context, node: Node, peer: ExecutorId): void {
  const { driver, config, edit, say } = context;
  const blocks = edit(node.blocks);
  const migration = entry(blocks, "decommissioner");
  const { mapId, failures } = entry(migration.queue, 0);
  migration.queue.shift();
  const { maxFailuresPerBlock } = config.settings.decommission;
  const decidesOnFailure = config.has("SPARK-34054");
  if (!decidesOnFailure && failures >= maxFailuresPerBlock) {
    say("gives the output up instead, which counts as moved");
    if (migration.peers[peer] === "stopping") migration.peers[peer] = "stopped";
    return;
  }
  const answer = answerOf(context, peer);
  if (answer === "accepts") {
    const shuffle = entry(blocks.shuffleBlocks, mapId);
    edit(nodeOf(context, peer).blocks).shuffleBlocks[mapId] = shuffle;
    // Listeners heed only the data file's report. Where that comes last, it is posted after `updateMapOutput`.
    if (config.traits.migratesDataFirst) post(context, { type: "BlockUpdated", executor: peer, shuffle });
    call(edit(driver.jvm), reportThread(context, mapId), {
      method: "ShuffleStatus.updateMapOutput",
      mapId,
      shuffle,
      executor: peer,
    });
    // A thread that was told to stop takes even its success for a failure.
    if (migration.peers[peer] === "running") return;
  } else say(`${peer} ${answer === "refuses" ? "is draining too, and refuses" : "cannot be reached"}`);

  migration.peers[peer] = "stopped";
  const counted = failures + (answer === "refuses" && config.has("SPARK-44126") ? 0 : 1);
  const triesAgain = decidesOnFailure ? counted < maxFailuresPerBlock : answer !== "accepts";
  if (triesAgain) migration.queue.push({ mapId, failures: counted });
  else if (answer !== "accepts") say("gives the output up, which counts as moved");
}
