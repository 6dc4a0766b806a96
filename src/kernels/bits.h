#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/gemv.h"

// Bits that lie eight to a byte, the first one highest.
namespace ht::kernels {

// From 8 * bytes flags, each 0 or 1.
void packBits(const uint8_t* flags, uint8_t* packed, size_t bytes);

void unpackBits(const uint8_t* packed, uint8_t* flags, size_t bytes);

// Lays a query out for countDifferingBits, in place. It needs room for 16 more bytes.
void prepareBits(uint8_t* query, size_t length);

// How many bits of each row of bytes differ from the query's.
void countDifferingBits(const StoredRows& rows, const uint8_t* query, float* counts);

}  // namespace ht::kernels
