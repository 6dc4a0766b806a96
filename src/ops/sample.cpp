#include "ops/sample.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/error.h"
#include "drivers/lines.h"
#include "kernels/random.h"
#include "kernels/ranking.h"
#include "kernels/reduce.h"
#include "kernels/sampling.h"
#include "ops/reduce.h"
#include "tensor/views.h"

namespace ht {
namespace {

using kernels::Candidate;

// In place of an index, since a worker cannot throw.
constexpr int32_t kHasNaN = -1;
constexpr int32_t kAllMasked = -2;

struct Row {
  Matrix logits;
  size_t length;
  Candidate* candidates;
  float* weights;  // Probabilities times some factor. A token that is ruled out has 0.

  // body(position of the first, values, count)
  void forEachBlock(FunctionRef<void(size_t, const double*, size_t)> body) const {
    Block block;
    forEachPiece(length, kBlockSize, [&](size_t start, size_t count) {
      body(start, stageRow(logits.at(0, start), count, DType::kFloat64, block.as<double>()), count);
    });
  }

  [[nodiscard]] double totalWeight() const {
    double total = 0;
    forEachPiece(length, kBlockSize,
                 [&](size_t start, size_t count) { total += kernels::sum(weights + start, count); });
    return total;
  }
};

double kthLargest(const Row& row, size_t k) {
  kernels::TopK best(row.candidates, k);
  double least = -INFINITY;
  row.forEachBlock([&](size_t start, const double* values, size_t count) {
    if (kernels::largestOrNaN(values, count) <= least) return;
    for (size_t i = 0; i < count; ++i) {
      if (values[i] <= least) continue;
      best.offer({.key = kernels::rankKey(values[i], true), .index = start + i});
      if (best.isFull()) least = kernels::rankedValue(best.worst().key, true);
    }
  });
  return least;
}

// Rules out the least likely tokens whose probabilities add up to no more than 1 - topP, but never the last.
void keepNucleus(const Row& row, double topP) {
  double allowance = (1 - topP) * row.totalWeight();
  // Those this light cannot use the allowance up between them, so they need no ranking. Most are.
  const auto negligible = static_cast<float>(allowance / row.length / 2);
  double dropped = 0;
  size_t ranked = 0;
  row.forEachBlock([&](size_t start, const double* values, size_t count) {
    for (size_t i = 0; i < count; ++i) {
      float& weight = row.weights[start + i];
      if (weight > negligible) {
        row.candidates[ranked++] = {.key = kernels::rankKey(values[i], false), .index = start + i};
      } else {
        dropped += std::exchange(weight, 0.0F);
      }
    }
  });
  kernels::dropLightest(row.candidates, ranked, row.weights, allowance - dropped);
}

// The token at `fraction` of the way through the weights. If rounding carries it past them, the last.
int32_t tokenAt(const Row& row, double fraction) {
  double remaining = fraction * row.totalWeight();
  size_t start = 0;
  for (size_t next = 0; next < row.length; next += kBlockSize) {
    const float total = kernels::sum(row.weights + next, std::min(kBlockSize, row.length - next));
    if (total > 0) start = next;
    if (remaining < total) break;
    if (next + kBlockSize >= row.length) remaining = INFINITY;
    remaining -= total;
  }
  size_t token = start;
  for (size_t i = start; i < std::min(row.length, start + kBlockSize) && remaining >= 0; ++i) {
    if (row.weights[i] > 0) token = i;
    remaining -= row.weights[i];
  }
  return static_cast<int32_t>(token);
}

int32_t sampleRow(const Row& row, const SampleOptions& options, size_t number) {
  double largest = -INFINITY;
  int32_t first = kAllMasked;
  row.forEachBlock([&](size_t start, const double* values, size_t count) {
    const double best = kernels::largestOrNaN(values, count);
    if (std::isnan(best)) first = kHasNaN;
    if (first == kHasNaN || best <= largest) return;
    largest = best;
    first = static_cast<int32_t>(start + (std::find(values, values + count, best) - values));
  });
  if (first < 0 || options.temperature == 0) return first;

  const double least = options.topK > 0 ? kthLargest(row, options.topK) : -INFINITY;
  row.forEachBlock([&](size_t start, const double* values, size_t count) {
    kernels::weighLogits(values, row.weights + start, count, least, largest, 1 / options.temperature);
  });
  if (options.topP < 1) keepNucleus(row, options.topP);
  if (options.minP > 0) kernels::dropBelow(row.weights, row.length, static_cast<float>(options.minP));
  double fraction = 0;
  kernels::fillUniform(&fraction, number, 1, options.seed, facts(DType::kFloat64).precision);
  return tokenAt(row, fraction);
}

}  // namespace

Tensor sample(const Tensor& logits, SampleOptions options) {
  logits.requireNumeric();
  if (logits.rank() == 0 || logits.shape().back() == 0) {
    fail(ErrorCode::kShape, {"needs a last axis with at least one logit, got ", logits.shape()});
  }
  const size_t axis = logits.rank() - 1;
  const int64_t length = logits.shape().back();
  requireIndexable(length, logits);
  if (std::cmp_greater_equal(options.topK, length)) options.topK = 0;

  Dims shape = logits.shape();
  shape.back() = 1;
  const Tensor out(DType::kInt32, std::move(shape));
  auto* indices = out.data<int32_t>();
  const int64_t candidates = options.topP < 1 ? length : static_cast<int64_t>(options.topK);
  // The weights follow the candidates, four in the room of one.
  const int64_t scratchBytes = (candidates + (length / 4) + 1) * int64_t{sizeof(Candidate)};
  forEachLine(
      logits, out, axis, 2 * kernels::kCostly,
      [&](const Matrix& line, const Matrix& to, std::byte* scratch) {
        auto* list = reinterpret_cast<Candidate*>(scratch);
        const size_t number = reinterpret_cast<int32_t*>(to.data) - indices;
        const Row row{line, static_cast<size_t>(length), list, reinterpret_cast<float*>(list + candidates)};
        indices[number] = sampleRow(row, options, number);
      },
      scratchBytes);
  for (size_t number = 0; number < out.size(); ++number) {
    if (indices[number] >= 0) continue;
    fail(ErrorCode::kArgument, {"row ", int64_t(number), " of the logits ", logits.shape(),
                                indices[number] == kHasNaN ? " has a NaN" : " is all -Infinity"});
  }
  return squeeze(out, onlyAxis(axis));
}

}  // namespace ht
