import { isDeepStrictEqual } from "node:util";
import { Cursor } from "../checker/cursor.ts";
import { Machine, type Transition } from "../checker/machine.ts";
import type { Args } from "../checker/system.ts";
import type { Scope } from "../model/kernel/scope.ts";
import { configure, type Deployment } from "../model/releases/configure.ts";
import { buildSystem } from "../model/system.ts";
import type { World } from "../model/world.ts";

/** One run of the model, for a test of an order. The test names the steps that matter, and prompt ones fill the gaps. */
export class Walk {
  private readonly cursor: Cursor<World>;

  constructor(scope: Scope, deployment: Deployment) {
    this.cursor = new Cursor(new Machine(buildSystem(scope, configure(deployment))));
  }

  get world(): World {
    return this.cursor.world();
  }

  /** The arguments of each enabled action of this kind. */
  offers(kind: string): Args[] {
    return this.enabled(kind).map(({ action }) => action.data.args);
  }

  /** Goes on until an action of this kind, with at least these arguments, is enabled, and takes it. */
  take(kind: string, args: Args = {}): this {
    const fits = ({ action }: Transition): boolean =>
      isDeepStrictEqual({ ...action.data.args, ...args }, { ...action.data.args });
    do {
      const wanted = this.enabled(kind).find(fits);
      if (wanted) {
        this.cursor.take(wanted);
        return this;
      }
    } while (this.takePromptStep());
    throw new Error(`${kind} ${JSON.stringify(args)} is never enabled`);
  }

  /** Goes on until only work, a timer or an outside event could change anything. */
  settle(): this {
    while (this.takePromptStep());
    return this;
  }

  private enabled(kind: string): Transition[] {
    return this.cursor.enabled().filter(({ action }) => action.kind === kind);
  }

  private takePromptStep(): boolean {
    const next = this.cursor.enabled().find(({ action }) => action.pace === "prompt");
    if (next) this.cursor.take(next);
    return next !== undefined;
  }
}
