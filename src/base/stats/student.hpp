#pragma once

namespace jx {

/// The probability that Student's t is above `t`. The degrees of freedom need not be whole.
double student_tail(double t, double degrees_of_freedom);

/// The value that Student's t stays below with the given probability, which is in [0.5, 1).
double student_quantile(double probability, double degrees_of_freedom);

}  // namespace jx
