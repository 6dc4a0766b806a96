#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <variant>

namespace ht {

// kOutOfMemory reaches users as a TensorError with the code OUT_OF_MEMORY, and so on.
enum class ErrorCode : uint8_t { kNone, kArgument, kShape, kDType, kIndex, kDisposed, kOutOfMemory };

// One byte, so that it can be thrown with the heap full. Its text is lastErrorMessage().
struct Error {
  ErrorCode code;
};

// Text, a number, or a list that prints as [2,3].
using MessagePart = std::variant<const char*, int64_t, std::span<const int64_t>>;

// Throws Error without allocating. The caller in JavaScript adds the operation's name.
[[noreturn]] void fail(ErrorCode code, std::initializer_list<MessagePart> parts);

// Sets the text alone.
void describeFailure(std::initializer_list<MessagePart> parts);

void extendFailure(std::initializer_list<MessagePart> parts);

// Whether the text already shows this list.
bool failureShows(std::span<const int64_t> list);

const char* lastErrorMessage();

}  // namespace ht
