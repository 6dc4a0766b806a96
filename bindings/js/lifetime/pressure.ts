// Tells the garbage collector how much data stands behind the handles that it owns.
//
// An engine sees only the small handle, so it would not collect before the heap is full. It does count the bytes
// of an ArrayBuffer, which take no memory while nothing touches them.
import { heapAccounts } from '../core/native.generated.js';

/** glibc writes zeros over a smaller block. Data that comes and goes within this much causes no collections. */
const SMALLEST_REPORT = 32 * 2 ** 20;
/** More than it takes to start a collection. */
const LARGEST_REPORT = 256 * 2 ** 20;
/** Engines let about 100 MB of garbage gather. Under a cap below this, the reports are inflated to match. */
const AMPLE_BYTES = 512 * 2 ** 20;

/** Holds each buffer until a full collection, since the quick ones run no finalizers. */
const reports = new FinalizationRegistry<ArrayBuffer>(() => {});

let reportedBytes = 0;
let isDue = false;

function report(): void {
  isDue = false;
  const { live, maxBytes, limit } = heapAccounts('memory');
  reportedBytes = Math.min(reportedBytes, live.bytes);
  const growth = (live.bytes - reportedBytes) * Math.max(AMPLE_BYTES / (maxBytes || limit), 1);
  if (growth < SMALLEST_REPORT) return;
  reportedBytes = live.bytes;
  try {
    reports.register({}, new ArrayBuffer(Math.min(Math.floor(growth), LARGEST_REPORT)));
  } catch {
    // An engine that has no room for it has just collected.
  }
}

/** Call it when the collector takes on a handle. Nothing can be freed before the running code ends, so it waits. */
export function notePressure(): void {
  if (isDue) return;
  isDue = true;
  void Promise.resolve().then(report);
}
