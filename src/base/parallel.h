#pragma once

#include <cstddef>

#include "base/function_ref.h"

namespace ht {

// Runs body(chunk, thread) for each chunk in [0, chunks) and returns when all are done. `thread` is below
// threadCount() and picks per-thread scratch. `nanoseconds` estimates the whole job on one thread; a job too
// short to gain stays on the caller.
//
// A body must not allocate, throw or call parallelFor, and its results must not depend on which thread ran
// it.
void parallelFor(size_t chunks, double nanoseconds, FunctionRef<void(size_t chunk, size_t thread)> body);

// Whether parallelFor would share out a job this long, for callers whose work is cheaper left in one piece.
bool isWorthSharing(double nanoseconds);

// The caller plus the workers.
size_t threadCount();

// Adds one worker, which lives as long as the process. Returns false if the thread could not start.
bool startWorker();

}  // namespace ht
