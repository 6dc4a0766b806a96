#include "guard.h"

#include <exception>

#include "base/error.h"

namespace ht::bindings {

void recordFailure() {
  try {
    throw;
  } catch (const Error& error) {
    exchange.status = static_cast<int>(error.code);
  } catch (const std::exception&) {
    // All that the standard library throws here: bad_alloc, or length_error from a vector.
    describeFailure({"the heap is full: ", heapAccounts().live.bytes, " bytes are in use and its limit is ",
                     heapAccounts().limit});
    exchange.status = static_cast<int>(ErrorCode::kOutOfMemory);
  }
}

}  // namespace ht::bindings
