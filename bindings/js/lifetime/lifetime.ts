// Who frees a native handle: its user, its scope, or the garbage collector.
import { type NativeHandle, recycle } from '../core/exchange.js';
import { clear, isCollectable, release } from '../core/native.generated.js';
import { runDeallocator } from './deallocators.js';
import { noteSite } from './memory.js';
import { notePressure } from './pressure.js';

/** The open scopes' members. Only the innermost takes new ones. */
let innermost: Lifetime[] | undefined;

function afterClearing(native: NativeHandle): void {
  recycle(native);
  runDeallocator();
}

const collector = new FinalizationRegistry<NativeHandle>((native) => {
  if (!isCollectable('dispose', native)) return;
  clear('dispose', native);
  afterClearing(native);
});

/** The state behind one public handle, which alone refers to it once it is in no scope. */
export class Lifetime {
  native: NativeHandle | undefined;
  /** The heap addresses over which it has given out typed arrays. */
  lent: { start: number; end: number } | undefined;
  #scope: Lifetime[] | undefined;
  #slot = 0;

  constructor(native: NativeHandle) {
    this.native = native;
    this.#join(innermost);
    noteSite(native);
  }

  // Registering costs as much as a small operation, so members of a scope are spared it.
  #join(scope: Lifetime[] | undefined): void {
    this.#scope = scope;
    if (scope) {
      this.#slot = scope.push(this) - 1;
    } else if (!this.lent) {
      collector.register(this, this.native!, this);
      notePressure();
    }
  }

  #leave(): void {
    const scope = this.#scope;
    if (!scope) return void collector.unregister(this);
    const last = scope.pop()!;
    if (last !== this) (scope[this.#slot] = last).#slot = this.#slot;
    this.#scope = undefined;
  }

  belongsTo(scope: Lifetime[]): boolean {
    return this.#scope === scope;
  }

  /** Passes to another scope, or to none. */
  moveTo(scope: Lifetime[] | undefined): void {
    this.#leave();
    this.#join(scope);
  }

  /** A typed array may outlive its handle, so from now on the collector leaves this one alone. */
  lend(start: number, end: number): void {
    this.lent = {
      start: Math.min(start, this.lent?.start ?? start),
      end: Math.max(end, this.lent?.end ?? end),
    };
    if (!this.#scope) collector.unregister(this);
  }

  /** Gives up one reference, and tells whether the handle lives on, as only a retained pointer does. */
  release(): boolean {
    const { native } = this;
    if (!native) return false;
    if (release('dispose', native)) return true;
    this.#leave();
    this.native = undefined;
    afterClearing(native);
    return false;
  }
}

/** Makes `members` the innermost scope, and gives the one that was. */
export function enterScope(members: Lifetime[] | undefined): Lifetime[] | undefined {
  const outer = innermost;
  innermost = members;
  return outer;
}
