#pragma once

#include <cstddef>
#include <cstdint>

#include "tensor/dims.h"

namespace ht {

inline constexpr size_t kMaxRank = 32;
inline constexpr size_t kMaxPartialRank = 254;
inline constexpr int64_t kUnknownSize = -1;

// TensorFlow's rules, which every shape obeys: at most 254 sizes, each -1 or more, and the product of the
// positive ones at most 2^63 - 1. Returns the element count, or -1 if a size is unknown.
int64_t checkPartialShape(const Dims& sizes);

// Whether one shape could be both: equal ranks, and each pair of sizes equal or holding an unknown.
bool areCompatible(const Dims& a, const Dims& b);

// The known size of each pair. Fails unless the shapes are compatible and the result is valid.
Dims mergeShapes(const Dims& a, const Dims& b);

// Replaces the sizes in [begin, end). Fails unless they all exist and the result is valid.
Dims spliceShape(const Dims& sizes, int64_t begin, int64_t end, const Dims& inserted);

// TensorFlow's RemoveDimRange: the bound -1 is the end, and nothing goes if begin >= end.
Dims removeSizes(const Dims& sizes, int64_t begin, int64_t end);

// Adds a tensor's rules: at most 32 sizes, all known and exact as JavaScript numbers. Returns the count.
int64_t checkShape(const Dims& shape);

// The element count of a shape that has passed checkShape.
int64_t elementCount(DimsView shape);

Dims rowMajorStrides(const Dims& shape);
bool canBroadcast(const Dims& a, const Dims& b);
Dims broadcastShapes(const Dims& a, const Dims& b);
bool broadcastsTo(const Dims& from, const Dims& to);

// Replaces one -1 so that the shape holds as many elements as `from`.
Dims inferShape(Dims shape, const Dims& from);

// A negative axis counts from the end. `extra` allows positions past the last, for inserting.
size_t resolveAxis(int64_t axis, const Dims& shape, size_t extra = 0);
size_t resolveIndex(int64_t index, size_t axis, const Dims& shape);

// Takes one coordinate for each axis.
int64_t rowMajorPosition(const Dims& coordinates, const Dims& shape);

// Bit i stands for axis i.
using AxisSet = uint32_t;
constexpr AxisSet onlyAxis(size_t axis) { return AxisSet{1} << axis; }
constexpr AxisSet allAxes(size_t rank) { return static_cast<AxisSet>((uint64_t{1} << rank) - 1); }
constexpr bool contains(AxisSet axes, size_t axis) { return (axes & onlyAxis(axis)) != 0; }
AxisSet resolveAxes(const Dims& axes, const Dims& shape);

}  // namespace ht
