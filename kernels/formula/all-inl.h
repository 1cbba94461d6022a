// Every formula, in the order in which they build on each other. See README.md.

using Floats = Lanes<float>;
using Ints = Lanes<std::int32_t>;

// clang-format off
#include "formula/pixel-inl.h"
#include "formula/blend-inl.h"
#include "formula/composite-inl.h"
#include "formula/multiply-inl.h"
#include "formula/key-inl.h"
#include "formula/scale-inl.h"
#include "formula/colour-inl.h"
#include "formula/deinterlace-inl.h"
#include "formula/spline-inl.h"
#include "formula/sampler-inl.h"
#include "formula/statistics-inl.h"
#include "formula/sum_ln-inl.h"
#include "formula/crossing-inl.h"
// clang-format on
