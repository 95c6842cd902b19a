import { IntList } from "./int-list.ts";

/** A directed graph whose nodes are added in order, each followed by its edges. */
export class Digraph {
  /** By edge. An edge to a node that is not in the graph leads nowhere. */
  readonly targets = new IntList();
  private readonly firstEdges = new IntList();

  get size(): number {
    return this.firstEdges.length;
  }

  get bytes(): number {
    return this.targets.items.byteLength + this.firstEdges.items.byteLength;
  }

  addNode(): void {
    this.firstEdges.push(this.targets.length);
  }

  /** Adds a node for each of `ends`, which say where its edges stop among the targets. */
  addNodes(ends: IntList, targets: Int32Array): void {
    const count = ends.at(ends.length - 1);
    const first = this.targets.extend(count);
    this.targets.items.set(targets.subarray(0, count), first);
    for (let at = 0; at < ends.length; at++) this.firstEdges.push(at === 0 ? first : first + ends.at(at - 1));
  }

  firstEdge(node: number): number {
    return node < this.size ? this.firstEdges.at(node) : this.targets.length;
  }

  edgesOf(node: number): number[] {
    const first = this.firstEdge(node);
    return Array.from({ length: this.firstEdge(node + 1) - first }, (_, at) => first + at);
  }

  /** The strongly connected components that hold a cycle, among the included nodes. Tarjan's algorithm, unrolled. */
  cyclicComponents(includes: (node: number) => boolean): number[][] {
    const done = 2 ** 31 - 1;
    const { size, targets } = this;
    /** 0 before a node's visit, then the least place on `open` that it reaches, then `done`. */
    const low = new Int32Array(size);
    const open = new IntList();
    const path = new IntList();
    const components: number[][] = [];
    const enter = (node: number): void => {
      low[node] = open.push(node) + 1;
      path.push(node);
      path.push(this.firstEdge(node));
    };

    for (let root = 0; root < size; root++) {
      if (low[root] === 0 && includes(root)) enter(root);
      while (path.length > 0) {
        const node = path.at(path.length - 2);
        const edge = path.at(path.length - 1);
        if (edge < this.firstEdge(node + 1)) {
          const target = targets.at(edge);
          const counts = target >= 0 && target < size && includes(target);
          if (counts && low[target] === 0) {
            enter(target);
            continue;
          }
          if (counts) low[node] = Math.min(low[node] ?? 0, low[target] ?? 0);
          path.items[path.length - 1] = edge + 1;
          continue;
        }
        path.length -= 2;
        const place = (low[node] ?? 0) - 1;
        if (open.at(place) !== node) continue;
        if (open.length - place > 1 || this.hasSelfLoop(node))
          components.push([...open.items.subarray(place, open.length)]);
        while (open.length > place) low[open.pop()] = done;
      }
    }
    return components;
  }

  private hasSelfLoop(node: number): boolean {
    for (let edge = this.firstEdge(node); edge < this.firstEdge(node + 1); edge++) {
      if (this.targets.at(edge) === node) return true;
    }
    return false;
  }
}
