#include "drivers/map.h"

#include <algorithm>
#include <array>

#include "base/parallel.h"
#include "drivers/loop_nest.h"

namespace ht {
namespace {

// Elements that a thread takes at a time.
constexpr size_t kTileSize = 16384;
constexpr size_t kCrosswiseSide = 64;
constexpr size_t kLongRow = 256;

// With `columns` taken out: the loop along which a transposed operand is contiguous, if there is one; else
// the next innermost, unless that would make tiny tiles.
size_t chooseRows(const LoopNest& nest, const LoopNest::Loop& columns,
                  std::span<const Tensor* const> operands) {
  size_t longest = 0;
  for (size_t position = 0; position < nest.depth(); ++position) {
    if (nest[position].size > nest[longest].size) longest = position;
    for (size_t i = 0; i < operands.size(); ++i) {
      const Matrix layout{nullptr, operands[i]->dtype(), nest[position].steps[i], columns.steps[i]};
      if (liesCrosswise(layout) && nest[position].size * columns.size >= 64) return position;
    }
  }
  return nest.depth() > 0 && nest[nest.depth() - 1].size * columns.size >= 64 ? nest.depth() - 1 : longest;
}

bool anyCrosswise(std::span<const Matrix> tiles) { return std::ranges::any_of(tiles, liesCrosswise); }

void mapTile(kernels::MapKernel kernel, std::span<const Matrix> tiles, const DType* dtypes, size_t rows,
             size_t columns);

// Turns one input over for the whole tile, so that the others can go row by row.
[[gnu::noinline]] void mapTurned(kernels::MapKernel kernel, std::span<const Matrix> tiles,
                                 const DType* dtypes, size_t rows, size_t columns, size_t input) {
  alignas(64) std::byte turned[kTileSize * 8];
  Matrix parts[kMaxOperands];
  std::ranges::copy(tiles, parts);
  parts[input] = Matrix::dense(turned, tiles[input].dtype, columns);
  copyMatrix(tiles[input], parts[input], rows, columns);
  mapTile(kernel, std::span(parts, tiles.size()), dtypes, rows, columns);
}

// tiles[0] is the output.
void mapTile(kernels::MapKernel kernel, std::span<const Matrix> tiles, const DType* dtypes, size_t rows,
             size_t columns) {
  const size_t inputs = tiles.size() - 1;
  const void* in[kernels::kMaxInputs];
  bool direct = true;
  for (size_t i = 0; i <= inputs; ++i)
    direct = direct && tiles[i].dtype == dtypes[i] && tiles[i].isDense(rows, columns);
  if (direct) {
    for (size_t i = 0; i < inputs; ++i) in[i] = tiles[i + 1].data;
    return kernel(in, tiles[0].data, rows * columns);
  }

  for (size_t i = 1; i <= inputs && rows * columns > kBlockSize; ++i) {
    if (liesCrosswise(tiles[i])) return mapTurned(kernel, tiles, dtypes, rows, columns, i);
  }

  // A broadcast operand asks for the same block again and again, and is staged once.
  struct Source {
    const std::byte* data = nullptr;
    size_t height = 0;
    size_t width = 0;
    bool operator==(const Source&) const = default;
  } staged[kernels::kMaxInputs];
  Block blocks[kMaxOperands];
  const auto mapBlock = [&](size_t row, size_t column, size_t height, size_t width) {
    for (size_t i = 0; i < inputs; ++i) {
      const Matrix from = tiles[i + 1].at(row, column);
      if (staged[i] == Source{from.data, height, width}) continue;
      staged[i] = {from.data, height, width};
      in[i] = stage(from, height, width, dtypes[i + 1], &blocks[i + 1]);
    }
    const Matrix out = tiles[0].at(row, column);
    if (out.dtype == dtypes[0] && out.isDense(height, width)) return kernel(in, out.data, height * width);
    kernel(in, blocks, height * width);
    copyMatrix(Matrix::dense(blocks, dtypes[0], width), out, height, width);
  };
  const bool crosswise = anyCrosswise(tiles);
  // Long rows need no gathering into blocks.
  const size_t band = columns >= kLongRow && !crosswise ? 1 : rows;
  forEachPiece(rows, band, [&](size_t top, size_t count) {
    forEachBlock(count, columns, crosswise, [&](size_t row, size_t column, size_t height, size_t width) {
      mapBlock(top + row, column, height, width);
    });
  });
}

void forEachStagedTile(Staged out, std::initializer_list<Staged> inputs, double cost,
                       FunctionRef<void(std::span<const Matrix>, const DType*, size_t, size_t)> body) {
  const Tensor* operands[kMaxOperands] = {&out.tensor};
  DType dtypes[kMaxOperands] = {out.dtype};
  size_t count = 1;
  for (const Staged& input : inputs) {
    operands[count] = &input.tensor;
    dtypes[count++] = input.dtype;
  }
  forEachTile(std::span(operands, count), cost, [&](const Matrix* tiles, size_t rows, size_t columns) {
    body(std::span(tiles, count), dtypes, rows, columns);
  });
}

}  // namespace

void parallelPieces(size_t count, size_t piece, double nanosecondsEach,
                    FunctionRef<void(size_t, size_t)> body) {
  piece = std::max<size_t>(piece, 1);
  parallelFor(divideUp(count, piece), nanosecondsEach * count, [&](size_t chunk, size_t /*thread*/) {
    body(chunk * piece, std::min(piece, count - (chunk * piece)));
  });
}

void forEachTile(std::span<const Tensor* const> operands, double cost, TileBody body) {
  if (operands[0]->empty()) return;
  LoopNest nest(operands[0]->shape(), operands);
  const LoopNest::Loop columns = nest.takeInner();
  const LoopNest::Loop rows = nest.take(chooseRows(nest, columns, operands));
  std::array<Matrix, kMaxOperands> origins;
  for (size_t i = 0; i < operands.size(); ++i) {
    origins[i] = {operands[i]->data(), operands[i]->dtype(), rows.steps[i], columns.steps[i]};
  }
  if (nest.depth() == 0 && operands[0]->size() <= kTileSize)
    return body(origins.data(), rows.size, columns.size);

  const bool crosswise = anyCrosswise(std::span(origins).first(operands.size()));
  const size_t width =
      std::min(columns.size, kTileSize / (crosswise ? std::min(rows.size, kCrosswiseSide) : 1));
  const size_t height = std::min(rows.size, kTileSize / width);
  const size_t across = divideUp(columns.size, width);
  const size_t down = divideUp(rows.size, height);
  const size_t tiles = nest.iterations() * down * across;
  parallelPieces(tiles, kTileSize / (width * height), cost * operands[0]->size() / tiles,
                 [&](size_t first, size_t count) {
                   for (size_t tile = first; tile < first + count; ++tile) {
                     const size_t column = tile % across * width;
                     const size_t row = tile / across % down * height;
                     const Offsets offsets = nest.offsets(tile / across / down);
                     std::array<Matrix, kMaxOperands> corners;
                     for (size_t i = 0; i < operands.size(); ++i)
                       corners[i] = origins[i].movedBy(offsets[i]).at(row, column);
                     body(corners.data(), std::min(height, rows.size - row),
                          std::min(width, columns.size - column));
                   }
                 });
}

void map(kernels::MapKernel kernel, Staged out, std::initializer_list<Staged> inputs, double cost) {
  forEachStagedTile(out, inputs, cost,
                    [&](std::span<const Matrix> tiles, const DType* dtypes, size_t rows, size_t columns) {
                      mapTile(kernel, tiles, dtypes, rows, columns);
                    });
}

void mapInto(kernels::MapKernel kernel, Staged out, DType result, std::initializer_list<Staged> inputs,
             double cost) {
  forEachStagedTile(out, inputs, cost,
                    [&](std::span<const Matrix> tiles, const DType* dtypes, size_t rows, size_t columns) {
                      // A kernel must not write over what it reads.
                      Block results;
                      forEachBlock(rows, columns, anyCrosswise(tiles),
                                   [&](size_t row, size_t column, size_t height, size_t width) {
                                     Matrix parts[kMaxOperands] = {Matrix::dense(&results, result, width)};
                                     for (size_t i = 1; i < tiles.size(); ++i)
                                       parts[i] = tiles[i].at(row, column);
                                     mapTile(kernel, std::span(parts, tiles.size()), dtypes, height, width);
                                     copyMatrix(parts[0], tiles[0].at(row, column), height, width);
                                   });
                    });
}

}  // namespace ht
