#pragma once

#include <cstddef>

#include "kernels/ranking.h"

// The steps from logits to the weights that a token is drawn by.
namespace ht::kernels {

double largestOrNaN(const double* values, size_t count);

// e^((logit - largest) * scale), or 0 for a logit below `least`. The largest gives 1, even if it is infinite.
void weighLogits(const double* logits, float* weights, size_t count, double least, double largest,
                 double scale);

void dropBelow(float* weights, size_t count, float least);

// Zeros the weights of the candidates that come first in their order, as long as those add up to no more than
// `allowance`. The last always stays. It reorders the candidates, in linear time on average.
void dropLightest(Candidate* candidates, size_t count, float* weights, double allowance);

}  // namespace ht::kernels
