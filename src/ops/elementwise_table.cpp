// One row per elementwise operation.

#include "drivers/map.h"
#include "kernels/binary.h"
#include "kernels/unary.h"
#include "ops/elementwise.h"

namespace ht {
namespace {

using namespace kernels;

constexpr ElementwiseOp kUnary[] = {
    {"neg", Rule::kSameButBool, &kNeg, kCheap},
    {"abs", Rule::kSame, &kAbs, kCheap},
    {"sign", Rule::kSameButBool, &kSign, kCheap},
    {"square", Rule::kBoolAsInt8, &kSquare, kCheap},
    {"sqrt", Rule::kReal, &kSqrt, kCheap},
    {"rsqrt", Rule::kReal, &kRsqrt, kCostly},
    {"reciprocal", Rule::kReal, &kReciprocal, kCheap},
    {"exp", Rule::kReal, &kExp, kCostly},
    {"expm1", Rule::kReal, &kExpm1, kCostly},
    {"log", Rule::kReal, &kLog, kCostly},
    {"log1p", Rule::kReal, &kLog1p, kCostly},
    {"log2", Rule::kReal, &kLog2, kCostly},
    {"sin", Rule::kReal, &kSin, kCostly},
    {"cos", Rule::kReal, &kCos, kCostly},
    {"tanh", Rule::kReal, &kTanh, kCostly},
    {"erf", Rule::kReal, &kErf, kCostly},
    {"floor", Rule::kWhole, &kFloor, kCheap},
    {"ceil", Rule::kWhole, &kCeil, kCheap},
    {"round", Rule::kWhole, &kRound, kCheap},
    {"trunc", Rule::kWhole, &kTrunc, kCheap},
    {"isNaN", Rule::kPredicate, &kIsNaN, kCheap},
    {"isInf", Rule::kPredicate, &kIsInf, kCheap},
    {"isFinite", Rule::kPredicate, &kIsFinite, kCheap},
    {"logicalNot", Rule::kPredicate, &kIsZero, kCheap},
    {"relu", Rule::kOwn, &kRelu, kCheap},
    {"sigmoid", Rule::kActivation, &kSigmoid, kCostly},
    {"silu", Rule::kActivation, &kSilu, kCostly},
    {"gelu", Rule::kActivation, &kGelu, kCostly},
    {"geluTanh", Rule::kActivation, &kGeluTanh, kCostly},
};

constexpr ElementwiseOp kBinary[] = {
    {"add", Rule::kSame, &kAdd, kCheap, &kAddHalves},
    {"sub", Rule::kSameButBool, &kSub, kCheap, &kSubHalves},
    {"mul", Rule::kSame, &kMul, kCheap},
    {"div", Rule::kReal, &kDiv, kCheap},
    {"floorDiv", Rule::kBoolAsInt8, &kFloorDiv, kCostly},
    {"mod", Rule::kBoolAsInt8, &kMod, kCostly},
    {"pow", Rule::kBoolAsInt8, &kPow, kCostly},
    {"maximum", Rule::kSame, &kMaximum, kCheap},
    {"minimum", Rule::kSame, &kMinimum, kCheap},
    {"equal", Rule::kPredicate, &kEqual, kCheap},
    {"notEqual", Rule::kPredicate, &kNotEqual, kCheap},
    {"less", Rule::kPredicate, &kLess, kCheap},
    {"lessEqual", Rule::kPredicate, &kLessEqual, kCheap},
    {"greater", Rule::kSwappedPredicate, &kLess, kCheap},
    {"greaterEqual", Rule::kSwappedPredicate, &kLessEqual, kCheap},
    {"logicalAnd", Rule::kLogical, &kLogicalAnd, kCheap},
    {"logicalOr", Rule::kLogical, &kLogicalOr, kCheap},
    {"logicalXor", Rule::kLogical, &kLogicalXor, kCheap},
};

}  // namespace

std::span<const ElementwiseOp> unaryOps() { return kUnary; }
std::span<const ElementwiseOp> binaryOps() { return kBinary; }

}  // namespace ht
