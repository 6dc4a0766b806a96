// A program that the build runs. It prints all that TypeScript must know of the core, as JSON.

#include <cstdio>

#include "base/error.h"
#include "registry.h"

namespace ht::bindings {
namespace {

void describeDTypes() {
  for (const DTypeFacts& row : kDTypes) {
    std::printf(R"({"name":"%s","bytes":%d,"kind":%d,"compute":%d,"precision":%d,"largest":%.17g,)"
                R"("minExponent":%d,"hasInfinity":%s},)",
                row.name, row.bytes, static_cast<int>(row.kind), static_cast<int>(row.compute), row.precision,
                row.largest, row.minExponent, row.hasInfinity ? "true" : "false");
  }
}

void describeBlockFormats() {
  for (const BlockFormatFacts& row : kBlockFormats) {
    std::printf(R"({"name":"%s","values":%d,"bytes":%d,"canEncode":%s},)", row.name, row.values, row.bytes,
                row.largest > 0 ? "true" : "false");
  }
}

void describeCore() {
  std::printf(R"({"limits":{"MAX_RANK":%zu,"MAX_PARTIAL_RANK":%zu,"LONGEST_LIST":%zu,"MOST_RESULTS":%zu,)"
              R"("TRANSFER_BYTES":%zu},)",
              kMaxRank, kMaxPartialRank, kLongestList, kMostResults, kTransferBytes);
  print(R"("errorCode":)");
  describeType<ErrorCode>();
  print(R"(,"scalarKind":)");
  describeType<Scalar::Kind>();
  print(R"(,"dtypeKind":)");
  describeType<Kind>();
  print(R"(,"dtypes":[)");
  describeDTypes();
  print(R"(null],"blockFormats":[)");
  describeBlockFormats();
  print(R"(null],"bindings":[)");
  bindAll();
  print("null]}\n");
}

}  // namespace
}  // namespace ht::bindings

int main() { ht::bindings::describeCore(); }
