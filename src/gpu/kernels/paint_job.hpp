#pragma once

namespace jx {

/// Some rows of bytes, through a pointer or else a surface object.
struct Rows {
  unsigned char* base;  ///< The address of row 0.
  unsigned long long surface;
  int pitch;
  int channels;  ///< The surface has 1 channel, or 2 for NV12's chroma.
  int width;
  int first;
  int count;
};

constexpr int kMaxPaintInputs = 4;

/// Writes the test card, or the sum of the inputs, plus a stamp. The rows are spread evenly over
/// the duration, so that an early reader finds some done and some not.
struct PaintJob {
  Rows inputs[kMaxPaintInputs];
  int input_count;
  Rows output;  ///< May have no rows.
  int stamp;
  long long duration_ns;
  int* stray;  ///< If not null, written at the end. It is meant to be a bad address.
};

}  // namespace jx
