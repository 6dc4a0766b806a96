#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/kernel.h"

// Whole-row kernels, for rows that fit the cache. `out` may be `row`, and `count` is at least 1.
namespace ht::kernels {

void softmaxRow(const float* row, float* out, size_t count);
void softmaxRow(const double* row, double* out, size_t count);

// `out` must not be `row`.
void logSoftmaxRow(const float* row, float* out, size_t count);

// scores * scale + bias, in place. The bias may be null.
template <class T>
void scaleScores(T* scores, size_t count, T scale, const T* bias);

// -infinity wherever the mask is 0.
template <class T>
void maskScores(T* scores, size_t count, const uint8_t* mask);

// In place. A row of nothing but -infinity gives zeros, where softmax gives NaN.
void attentionWeights(float* row, size_t count);
void attentionWeights(double* row, size_t count);

// (x - mean) / sqrt(sum of its squares / divisor + epsilon) * weight + bias, or 0 where that root is 0 and
// `zeroStays`.
struct RowNorm {
  bool centred = false;
  bool zeroStays = false;
  double divisor = 1;
  double epsilon = 0;
  const float* weight = nullptr;
  const float* bias = nullptr;
};

// `out` must not be `row`.
void normalizeRow(const float* row, float* out, size_t count, const RowNorm& norm);

// The same from 16-bit floats to their own type, with no widened copy. It serves the plain cases of norms
// that are not centred, and otherwise writes nothing and gives false.
bool rescaleStoredRow(Stored stored, const uint16_t* row, uint16_t* out, size_t count, const RowNorm& norm);

}  // namespace ht::kernels
