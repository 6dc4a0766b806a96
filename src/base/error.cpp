#include "base/error.h"

#include <array>
#include <string_view>

namespace ht {
namespace {

// Only the calling thread validates, so one buffer serves.
std::array<char, 2048> message;
size_t length = 0;

void append(std::string_view text) {
  length += text.copy(&message[length], message.size() - 1 - length);
  message[length] = '\0';
}

void appendDigits(uint64_t magnitude) {
  if (magnitude >= 10) appendDigits(magnitude / 10);
  const char digit = static_cast<char>('0' + (magnitude % 10));
  append({&digit, 1});
}

void append(int64_t number) {
  if (number < 0) append("-");
  appendDigits(number < 0 ? 0 - static_cast<uint64_t>(number) : number);
}

void append(std::span<const int64_t> list) {
  append("[");
  for (size_t i = 0; i < list.size(); ++i) {
    if (i > 0) append(",");
    append(list[i]);
  }
  append("]");
}

}  // namespace

void describeFailure(std::initializer_list<MessagePart> parts) {
  length = 0;
  extendFailure(parts);
}

void extendFailure(std::initializer_list<MessagePart> parts) {
  for (const MessagePart& part : parts) std::visit([](auto value) { append(value); }, part);
}

bool failureShows(std::span<const int64_t> list) {
  const std::string_view text(message.data(), length);
  append(list);
  const bool shown = text.find(&message[text.size()]) != std::string_view::npos;
  length = text.size();
  message[length] = '\0';
  return shown;
}

void fail(ErrorCode code, std::initializer_list<MessagePart> parts) {
  describeFailure(parts);
  throw Error{code};
}

const char* lastErrorMessage() { return message.data(); }

}  // namespace ht
