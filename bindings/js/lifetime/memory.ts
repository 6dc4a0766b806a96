import { refuseSurplus } from '../core/arity.js';
import type { NativeHandle } from '../core/exchange.js';
import { core, heap } from '../core/module.js';
import * as native from '../core/native.generated.js';

/** The heap's accounts. */
export interface MemoryInfo {
  /** Live tensor data. Views add nothing. */
  totalBytes: number;
  /** Live allocations. */
  totalCount: number;
  /** The most that `totalBytes` has been. */
  peakBytes: number;
  /** The cap given to `init`, or else the size to which the heap can grow. */
  maxBytes: number;
  /** The heap's size. It never shrinks, but freed parts are used again. */
  physicalBytes: number;
}

/** The live allocations that were made at one place. */
export interface AllocationSite {
  /** The line of the stack trace that called the library. */
  site: string;
  /** How many allocations from there are live. */
  count: number;
  /** Their size together. */
  bytes: number;
}

/** The heap's accounts now. */
export function memory(): MemoryInfo {
  refuseSurplus('memory', arguments, 0);
  const { live, peakBytes, maxBytes, limit } = native.heapAccounts('memory');
  return {
    totalBytes: live.bytes,
    totalCount: live.count,
    peakBytes,
    maxBytes: maxBytes || limit,
    physicalBytes: heap().byteLength,
  };
}

let isTracking = false;
const siteNumbers = new Map<string, number>();

/** Enough to reach past the library's own frames, which V8's default of 10 may not. */
const TRACED_FRAMES = 40;

function stackFrames(): string[] {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = TRACED_FRAMES;
  const { stack = '' } = new Error();
  Error.stackTraceLimit = stackTraceLimit;
  return stack.split('\n').filter((line) => /:\d+:\d+\)?$/.test(line));
}

function fileOf(frame: string): string {
  return frame.replace(/^.*?[(@]|^\s*at (async )?|:\d+:\d+\)?$/g, '');
}

function currentSite(): string {
  const frames = stackFrames();
  const library = fileOf(frames[0] ?? '');
  const caller = frames.find((frame) => fileOf(frame) !== library);
  // In a bundle the library shares its file with the caller, and only the whole trace shows where.
  return (
    (caller ? [caller] : frames).map((frame) => frame.trim().replace(/^at /, '')).join('\n') || 'unknown'
  );
}

/** @internal */
export function noteSite(handle: NativeHandle): void {
  const op = 'trackAllocations';
  if (!isTracking || !native.awaitsSite(op, handle)) return;
  const site = currentSite();
  if (!siteNumbers.has(site)) siteNumbers.set(site, siteNumbers.size);
  native.setSite(op, handle, siteNumbers.get(site)!);
}

/** While on, records where each allocation is made, at the cost of a stack trace for each. */
export function trackAllocations(on: boolean): void {
  refuseSurplus('trackAllocations', arguments, 1);
  native.trackAllocations('trackAllocations', on);
  isTracking = on;
}

/** Where the live allocations that were tracked were made, largest first. */
export function liveAllocations(): AllocationSite[] {
  const op = 'liveAllocations';
  refuseSurplus(op, arguments, 0);
  core(op);
  const sites = [...siteNumbers].map(([site, number]) => ({ site, ...native.siteUsage(op, number) }));
  return sites.filter(({ count }) => count > 0).sort((a, b) => b.bytes - a.bytes);
}
