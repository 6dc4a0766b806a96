#include "ops/attention.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/parallel.h"
#include "drivers/cached_head.h"
#include "drivers/product.h"
#include "drivers/slots.h"
#include "kernels/rows.h"
#include "ops/create.h"

namespace ht {
namespace {

// Scores exist for one block of queries at a time, so scratch memory is linear in the number of keys.
constexpr size_t kQueryBlock = 128;
constexpr size_t kMostScores = size_t{1} << 20;

// For this few, packing the keys and values would take longer than multiplying by them.
constexpr size_t kFewQueries = 8;
constexpr size_t kMostGroupRows = 32;

void validate(const Tensor& q, const Tensor& k, const Tensor& v, const AttentionOptions& options) {
  const auto reject = [&](const char* need) {
    fail(ErrorCode::kShape, {need, ", got q ", q.shape(), ", k ", k.shape(), " and v ", v.shape()});
  };
  for (const Tensor* operand : {&q, &k, &v}) {
    operand->requireNumeric();
    if (operand->rank() != 4) reject("needs [batch, heads, length, size]");
  }
  if (k.shape()[0] != q.shape()[0] || v.shape()[0] != q.shape()[0]) reject("needs equal batch sizes");
  if (v.shape()[1] != k.shape()[1] || v.shape()[2] != k.shape()[2]) reject("needs one value per key");
  if (k.shape()[3] != q.shape()[3]) reject("needs queries and keys of one size");
  if (k.shape()[1] == 0 ? q.shape()[1] != 0 : q.shape()[1] % k.shape()[1] != 0) {
    reject("needs the key heads to divide the query heads");
  }
  if (const Tensor* mask = options.mask; mask != nullptr && mask->dtype() != DType::kBool) {
    fail(ErrorCode::kDType,
         {"mask must be bool, got ", name(mask->dtype()), " ", mask->shape(), "; values to add go in bias"});
  }
  if (const Tensor* bias = options.bias; bias != nullptr && !isFloat(bias->dtype())) {
    fail(ErrorCode::kDType, {"bias must be a float, got ", name(bias->dtype()), " ", bias->shape()});
  }
  const Dims scores{q.shape()[0], q.shape()[1], q.shape()[2], k.shape()[2]};
  for (const Tensor* extra : {options.mask, options.bias}) {
    if (extra == nullptr || broadcastsTo(extra->shape(), scores)) continue;
    fail(ErrorCode::kShape,
         {extra == options.mask ? "mask " : "bias ", extra->shape(), " does not broadcast to ", scores});
  }
}

// One head of a tensor that broadcasts to four axes. Null gives null data.
Matrix headOf(const Tensor* tensor, size_t batch, size_t head) {
  if (tensor == nullptr) return {};
  const auto step = [&](size_t fromEnd) -> size_t {
    const size_t rank = tensor->rank();
    return fromEnd <= rank && tensor->shape()[rank - fromEnd] != 1 ? tensor->step(rank - fromEnd) : 0;
  };
  return {offsetBy(tensor->data(), (batch * step(4)) + (head * step(3))), tensor->dtype(), step(2), step(1)};
}

// Turns one query's scores into weights. It sees the first `visible` of `count` keys.
template <class T>
void weigh(T* scores, size_t visible, size_t count, T scale, const Matrix& bias, const Matrix& mask) {
  constexpr DType kType = sizeof(T) == 4 ? DType::kFloat32 : DType::kFloat64;
  Block block;
  forEachPiece(visible, kBlockSize, [&](size_t start, size_t length) {
    const T* added =
        bias.data != nullptr ? stageRow(bias.at(0, start), length, kType, block.as<T>()) : nullptr;
    kernels::scaleScores(scores + start, length, scale, added);
    if (mask.data == nullptr) return;
    kernels::maskScores(scores + start, length,
                        stageRow(mask.at(0, start), length, DType::kBool, block.as<uint8_t>()));
  });
  kernels::attentionWeights(scores, visible);
  std::fill(scores + visible, scores + count, T{0});
}

struct Attention {
  const Tensor& q;
  const Tensor& k;
  const Tensor& v;
  const Tensor& out;
  const AttentionOptions& options;
  DType compute;
  size_t heads = q.shape()[1];
  size_t queries = q.shape()[2];
  size_t size = q.shape()[3];
  size_t keys = k.shape()[2];
  size_t valueSize = v.shape()[3];
  size_t headsPerKey = heads / k.shape()[1];
  double scale = options.scale.value_or(1 / std::sqrt(std::max<double>(size, 1)));
  double cost = 0.15 * out.size() * keys;

  // The last query sees the last key, and each earlier one a key fewer.
  [[nodiscard]] size_t visibleTo(size_t query) const {
    return keys - (options.causal ? std::min(keys, queries - 1 - query) : 0);
  }

  void weighRow(void* scores, size_t count, size_t batch, size_t head, size_t query) const {
    const Matrix bias = headOf(options.bias, batch, head).at(query, 0);
    const Matrix mask = headOf(options.mask, batch, head).at(query, 0);
    if (compute == DType::kFloat64)
      return weigh(static_cast<double*>(scores), visibleTo(query), count, scale, bias, mask);
    weigh(static_cast<float*>(scores), visibleTo(query), count, static_cast<float>(scale), bias, mask);
  }

  [[nodiscard]] bool hasFewQueries() const {
    return compute == DType::kFloat32 && queries <= kFewQueries && CachedHead::suits(size) &&
           CachedHead::suits(valueSize);
  }

  void runByProducts() const;
  void runByKeyHeads() const;
};

// Two matrix products for each block of a head's queries.
void Attention::runByProducts() const {
  const size_t block = std::min(queries, std::clamp<size_t>(kMostScores / keys, 1, kQueryBlock));
  const size_t blocks = divideUp(queries, block);
  const size_t chunks = q.shape()[0] * heads * blocks;
  const Slots slots(chunks, static_cast<int64_t>(block) * keys * byteSize(compute));
  reserveWorkspaces();
  slots.run(chunks, cost, [&](size_t chunk, size_t slot) {
    const size_t first = chunk % blocks * block;
    const size_t head = chunk / blocks % heads;
    const size_t batch = chunk / blocks / heads;
    const size_t rows = std::min(block, queries - first);
    const size_t count = std::max<size_t>(visibleTo(first + rows - 1), 1);
    const Matrix scores = Matrix::dense(slots.data(slot), compute, count);
    const auto run = [&](const Product& product) { multiply(product, methodFor(product), slot); };

    if (size == 0) std::fill_n(scores.data, rows * scores.rowStep, std::byte{0});
    if (size > 0) {
      const MatrixRows queryRows(headOf(&q, batch, head).at(first, 0));
      const MatrixRows keyRows(headOf(&k, batch, head / headsPerKey));
      run({queryRows, keyRows, scores, {}, compute, rows, count, size});
    }
    for (size_t row = 0; row < rows; ++row) weighRow(scores.at(row, 0).data, count, batch, head, first + row);
    const MatrixRows weights(scores);
    const MatrixRows valueColumns(headOf(&v, batch, head / headsPerKey).transposed());
    const Matrix results = headOf(&out, batch, head).at(first, 0);
    run({weights, valueColumns, results, {}, compute, rows, valueSize, count});
  });
}

// The queries of all heads that share their keys go together, as the rows of one block.
void Attention::runByKeyHeads() const {
  const size_t keyHeads = heads / headsPerKey;
  const size_t groups = q.shape()[0] * keyHeads;
  const size_t groupRows = headsPerKey * queries;
  const size_t most = std::clamp<size_t>(kMostScores / keys, 1, kMostGroupRows);
  const size_t block = std::min(most, divideUp(groupRows, divideUp(threadCount(), groups)));
  const size_t blocks = divideUp(groupRows, block);
  const int64_t scoreStep = (int64_t{keys} + 3) / 4 * 4;
  const Slots slots(groups * blocks, block * scoreStep * int64_t{sizeof(float)});
  slots.run(groups * blocks, cost, [&](size_t chunk, size_t slot) {
    const size_t first = chunk % blocks * block;
    const size_t keyHead = chunk / blocks % keyHeads;
    const size_t batch = chunk / blocks / keyHeads;
    const size_t rows = std::min(block, groupRows - first);
    const auto headAt = [&](size_t row) { return (keyHead * headsPerKey) + ((first + row) / queries); };
    const auto queryAt = [&](size_t row) { return (first + row) % queries; };
    alignas(64) float vectors[kMostGroupRows * CachedHead::kLargestSize];
    auto* scores = slots.data<float>(slot);
    const auto cached = [&](const Tensor& tensor) {
      return CachedHead{
          headOf(&tensor, batch, keyHead), keys, static_cast<size_t>(tensor.shape()[3]), rows, scores,
          static_cast<size_t>(scoreStep)};
    };

    for (size_t row = 0; row < rows; ++row) {
      copyMatrix(headOf(&q, batch, headAt(row)).at(queryAt(row), 0),
                 Matrix::dense(vectors + (row * size), compute, size), 1, size);
    }
    cached(k).score(vectors);
    for (size_t row = 0; row < rows; ++row)
      weighRow(scores + (row * scoreStep), keys, batch, headAt(row), queryAt(row));
    cached(v).combine(vectors);
    // The results of one group follow one another.
    copyMatrix(Matrix::dense(vectors, compute, valueSize),
               Matrix::dense(out.data(), out.dtype(), valueSize).at((chunk / blocks * groupRows) + first, 0),
               rows, valueSize);
  });
}

}  // namespace

Tensor attention(const Tensor& q, const Tensor& k, const Tensor& v, const AttentionOptions& options) {
  validate(q, k, v, options);
  const Dims shape{q.shape()[0], q.shape()[1], q.shape()[2], v.shape()[3]};
  if (v.empty() || elementCount(DimsView(shape).first(3)) == 0) return zeros(floatType(q.dtype()), shape);
  Tensor out(floatType(q.dtype()), shape);
  const bool doubles =
      q.dtype() == DType::kFloat64 || k.dtype() == DType::kFloat64 || v.dtype() == DType::kFloat64;
  const Attention job{q, k, v, out, options, doubles ? DType::kFloat64 : DType::kFloat32};
  job.hasFewQueries() ? job.runByKeyHeads() : job.runByProducts();
  return out;
}

}  // namespace ht
