import { IntList } from "../collections/int-list.ts";
import { PairTable } from "../collections/pair-table.ts";
import type { Dependencies } from "./dependencies.ts";
import type { Slots } from "./slots.ts";

/**
 * A link to a subtree. Zero is a tree that knows nothing. A negative link is a leaf: the complement of its result.
 * A positive one is where a node starts among the cells.
 */
export type Tree = number;

export const UNKNOWN = -1;

/** A node's cells. Its children for the values from `LOWEST` on lie side by side, `SPAN` of them, from `START`. */
const READ = 0;
const SLOT = 1;
const LOWEST = 2;
const SPAN = 3;
const START = 4;
const CHILDREN = 5;
const NODE_CELLS = 6;

/** A span may be this many times its children, and this much more. Children outside it go in a hash table. */
const SPARSENESS = 8;
const FREE_SPAN = 16;

/**
 * Memoises pure functions of a state by the slots that they read. A node asks for one slot's value and has a child for
 * each value seen; a leaf holds the result, a natural number. Values are numbered as they are first seen, so those that
 * meet in a node lie close together.
 */
export class DecisionTrees {
  private readonly cells = new IntList();
  private readonly outliers = new PairTable();
  private readonly slots: Slots;

  constructor(slots: Slots) {
    this.slots = slots;
    this.cells.extend(1);
  }

  get bytes(): number {
    return this.cells.items.byteLength + this.outliers.bytes;
  }

  /** The result, or `UNKNOWN`. */
  recall(tree: Tree, state: Int32Array): number {
    let link = tree;
    while (link > 0) link = this.child(link, this.slots.numberAt(this.cells.items[link + READ] ?? 0, state));
    return ~link;
  }

  /** The same, and notes what the answers rest on, as `Dependencies.note` does. */
  recallFor(word: number, bits: number, dependencies: Dependencies, tree: Tree, state: Int32Array): number {
    // This is the innermost loop of every search, so `child` and `Dependencies.note` are spelt out.
    const cells = this.cells.items;
    const { readers, words } = dependencies;
    let link = tree;
    while (link > 0) {
      const node = link;
      const slot = cells[node + SLOT] ?? 0;
      const read = cells[node + READ] ?? 0;
      const value = read === slot ? (state[slot] ?? 0) : this.slots.numberAt(read, state);
      const at = value - (cells[node + LOWEST] ?? 0);
      readers[slot * words + word] = (readers[slot * words + word] ?? 0) | bits;
      link = at >= 0 && at < (cells[node + SPAN] ?? 0) ? (cells[(cells[node + START] ?? 0) + at] ?? 0) : 0;
      if (link === 0) link = this.outliers.get(node, value);
    }
    return ~link;
  }

  /** Returns the tree with one more path, or nothing if it once asked for other slots there, as no pure function does. */
  learn(tree: Tree, state: Int32Array, reads: readonly number[], result: number): Tree | undefined {
    let known = 0;
    let parent = 0;
    let value = 0;
    let link = tree;
    for (; link > 0; known++) {
      const read = this.cells.at(link + READ);
      if (read !== reads[known]) return undefined;
      parent = link;
      value = this.slots.numberAt(read, state);
      link = this.child(parent, value);
    }
    link = ~result;
    for (let depth = reads.length - 1; depth >= known; depth--) {
      const read = reads[depth] ?? 0;
      link = this.addNode(read, this.slots.numberAt(read, state), link);
    }
    if (known === 0) return link;
    this.adopt(parent, value, link);
    return tree;
  }

  private child(node: number, value: number): Tree {
    const cells = this.cells.items;
    const at = value - (cells[node + LOWEST] ?? 0);
    const link = at >= 0 && at < (cells[node + SPAN] ?? 0) ? (cells[(cells[node + START] ?? 0) + at] ?? 0) : 0;
    return link !== 0 ? link : this.outliers.get(node, value);
  }

  private addNode(read: number, value: number, child: Tree): Tree {
    const node = this.cells.extend(NODE_CELLS + 1);
    const cells = this.cells.items;
    cells[node + READ] = read;
    cells[node + SLOT] = this.slots.bases[read] ?? 0;
    cells[node + LOWEST] = value;
    cells[node + SPAN] = cells[node + CHILDREN] = 1;
    cells[node + START] = node + NODE_CELLS;
    cells[node + NODE_CELLS] = child;
    return node;
  }

  private adopt(node: number, value: number, child: Tree): void {
    const { cells } = this;
    const children = cells.at(node + CHILDREN) + 1;
    cells.items[node + CHILDREN] = children;
    const lowest = cells.at(node + LOWEST);
    const span = cells.at(node + SPAN);
    const needed = Math.max(lowest + span, value + 1) - Math.min(lowest, value);
    if (needed > span && needed > FREE_SPAN + SPARSENESS * children) {
      this.outliers.add(node, value, child);
      return;
    }
    if (needed > span) {
      const wider = Math.max(needed, 2 * span);
      this.move(node, value < lowest ? Math.max(0, lowest + span - wider) : lowest, wider);
    }
    cells.items[cells.at(node + START) + value - cells.at(node + LOWEST)] = child;
  }

  private move(node: number, lowest: number, span: number): void {
    const start = this.cells.extend(span);
    const cells = this.cells.items;
    const old = cells[node + START] ?? 0;
    cells.copyWithin(start + (cells[node + LOWEST] ?? 0) - lowest, old, old + (cells[node + SPAN] ?? 0));
    cells[node + LOWEST] = lowest;
    cells[node + SPAN] = span;
    cells[node + START] = start;
  }
}
