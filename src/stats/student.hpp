#pragma once

namespace jx {

/// The value that Student's t stays below with the given probability, which is in [0.5, 1).
double student_quantile(double probability, double degrees_of_freedom);

}  // namespace jx
