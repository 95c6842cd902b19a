import type { Draft } from "immer";

/** One piece of state, in plain JSON. Key order does not matter, and a key set to `undefined` is absent. */
export interface Part<State = unknown> {
  readonly name: string;
  /** The process that holds it, where several processes hold a part of this name. */
  readonly owner?: string;
  readonly initial: State;
  /**
   * Caches by the fields that code uses, and not by the whole object. Rules then get a view of it: the same object in
   * every state, which they must not keep or use as a key.
   */
  readonly byField?: boolean;
  /** With `byField`: the fields that are records with names for keys. Each is a view too, and is cached by entry. */
  readonly byEntry?: readonly string[];
}

/** An unbounded FIFO queue of plain JSON messages, empty at the start. */
export interface Channel<Message = unknown> {
  readonly name: string;
  readonly owner?: string;
  /** Never set: it only carries the message type. */
  readonly carries?: Message;
}

/** Reads one global state. The checker notes what was read, and caches by it. */
export interface Reader {
  read<State>(part: Part<State>): State;
  queued<Message>(channel: Channel<Message>): readonly Message[];
}

/** What a move may do. All of it takes effect at once. */
export interface Step {
  /** The part as this step has left it so far. */
  read<State>(part: Part<State>): State;
  /** An immer draft of the part, a plain copy of a small one, or a view (`Part.byField`); the same object on each call. */
  edit<State>(part: Part<State>): Draft<State>;
  /** Copies the message, so it may hold drafts. */
  send<Message>(channel: Channel<Message>, message: Message): void;
  /** Adds a clause to this step's line in a narrated trace. It is no part of the state. */
  say(clause: string): void;
}

/**
 * When a move can happen, and whether it must.
 * - `prompt`: a thread's step or a delivery. It happens sooner or later.
 * - `timer`: a short timer. It can fire at any moment, and does sooner or later.
 * - `deadline`: a long timer that may have been armed long ago. It is like `timer`, but holds no `late` move back.
 * - `late`: a long timeout on something prompt. It fires only when no `prompt` or `timer` move is enabled, and then it does.
 * - `work`: user code reaching its end. It must happen only for invariants that assume so.
 * - `outside`: a request or a fault. It need never happen.
 */
export type Pace = "prompt" | "timer" | "deadline" | "late" | "work" | "outside";

export type Args = Readonly<Record<string, string | number | boolean | readonly string[] | undefined>>;

/** An action as data: what a counterexample stores and replay looks for. */
export interface ActionData {
  readonly kind: string;
  readonly process: string;
  readonly thread: string;
  readonly args: Args;
}

/** One thing that could happen next. A move that changes no part and no channel is not enabled. */
export interface Move {
  /** The thread or component that acts. Random search schedules by process and actor. */
  readonly actor: string;
  /** One of the rule's `kinds`. */
  readonly kind: string;
  /** Tell this move from the actor's other enabled moves of its kind. Counterexample files store them. */
  readonly args?: Args;
  /** The move in words. It is no part of its identity. */
  readonly label: string;
  run(step: Step): void;
}

/** A source of moves. The footprint covers `moves` and every `run`; going outside it is an error. */
export interface Rule<Message = unknown> {
  readonly process: string;
  readonly pace: Pace;
  /** Every kind of move that it can offer, so that a search can list those it never took. */
  readonly kinds: readonly string[];
  readonly reads?: readonly Part[];
  /** Parts that it may read and change. */
  readonly writes?: readonly Part[];
  readonly sends?: readonly Channel[];
  /** If set, the rule is asked only while a message waits there, and each of its moves takes that message. */
  readonly from?: Channel<Message>;
  moves(state: Pick<Reader, "read">, message: Message): readonly Move[];
}

/** All that the checker knows about what it explores. */
export interface System<World> {
  readonly parts: readonly Part[];
  readonly channels: readonly Channel[];
  readonly rules: readonly Rule[];
  /**
   * Interchangeable process names. Swapping two of them, wherever one is an `owner`, a whole string or an object key,
   * must turn every run into a run.
   */
  readonly symmetric?: readonly string[];
  /** The view that invariants get. It must read lazily, through getters: one view serves many states. */
  world(state: Reader): World;
}

/** Equal for equal actions, whatever the order of their arguments. */
export function actionKey({ kind, process, thread, args }: ActionData): string {
  return JSON.stringify([kind, process, thread, args], Object.keys(args).sort());
}

/** An action as a sentence, for people. */
export function actionName(process: string, move: Pick<Move, "actor" | "label">): string {
  return `${process} / ${move.actor}: ${move.label}`;
}
