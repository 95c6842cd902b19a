import type { Slots, State } from "../../checker/cache/slots.ts";
import type { Action, Transition } from "../../checker/machine.ts";
import type { Channel, Part } from "../../checker/system.ts";

/** What an enabled transition would do, without taking it. */
export class Preview {
  readonly action: Action;
  private readonly changed = new Map<number, number>();

  constructor(
    private readonly slots: Slots,
    private readonly state: State,
    private readonly transition: Transition,
  ) {
    this.action = transition.action;
    const { changes } = transition;
    for (let at = 0; at < changes.length; at += 2) this.changed.set(changes[at] ?? 0, changes[at + 1] ?? 0);
  }

  before<Value>(part: Part<Value>): Value {
    const slot = this.slots.of(part);
    return this.slots.content(slot, this.state[slot] ?? 0);
  }

  after<Value>(part: Part<Value>): Value {
    const slot = this.slots.of(part);
    const [before = 0, change] = [this.state[slot], this.changed.get(slot)];
    return this.slots.content(slot, change === undefined ? before : this.slots.after(slot, before, change));
  }

  changes(holder: Part | Channel): boolean {
    return this.changed.has(this.slots.of(holder));
  }

  consults(part: Part): boolean {
    const slot = this.slots.of(part);
    return this.transition.reads.some((read) => this.slots.sources[read] === slot);
  }

  /** The process whose parts it changes, other than the driver. */
  get owner(): string | undefined {
    const parts = [...this.changed.keys()].filter((slot) => slot < this.slots.partCount);
    return parts.map((slot) => this.slots.all[slot]?.owner).find((owner) => owner !== undefined);
  }

  received<Message>(channel: Channel<Message>): Message | undefined {
    const slot = this.slots.of(channel);
    return this.action.footprint.from === slot ? this.queue<Message>(slot, this.state[slot] ?? 0)[0] : undefined;
  }

  sent<Message>(channel: Channel<Message>): readonly Message[] {
    const slot = this.slots.of(channel);
    const change = this.changed.get(slot);
    // A change does not depend on the queue, so on an empty one it leaves just what was sent.
    return change === undefined ? [] : this.queue(slot, this.slots.after(slot, 0, change));
  }

  private queue<Message>(slot: number, number: number): readonly Message[] {
    return this.slots.content(slot, number);
  }
}
