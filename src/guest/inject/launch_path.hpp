#pragma once

// Between two launches a framework runs enough code to push ours out of the CPU's caches and branch
// predictors. So a launch costs by the lines of code that it touches and the jumps that it takes,
// more than by what it computes. These marks make each step of that path one straight run of code.

/// Every launch enters this function. All that it calls is inlined, but for the following.
#define JX_EACH_LAUNCH __attribute__((hot, flatten))

/// Most launches do not call this function.
#define JX_SELDOM __attribute__((cold, noinline))

/// This one is never inlined either, but is compiled for speed.
#define JX_APART __attribute__((noinline))
