#pragma once

#include <string>
#include <vector>

namespace jx {

/// Places values along a chart, as a share of its length.
class Axis {
 public:
  static Axis linear(double low, double high);
  static Axis logarithmic(double low, double high);

  /// The share is in [0, 1]. A value outside the axis is put at its end.
  double share(double value) const;
  bool holds(double value) const { return value >= low_ && value <= high_; }

  /// A few round values, few enough for a phone.
  std::vector<double> ticks() const;

 private:
  Axis(double low, double high, bool is_log) : low_(low), high_(high), is_log_(is_log) {}

  double low_;
  double high_;
  bool is_log_;
};

/// A drawing as wide as the page. x is a share of the width and y is in pixels, so that text keeps
/// its size on a phone. `style` is a class of the style sheet. All text is escaped.
class Svg {
 public:
  void bar(double from, double to, double y, double height, const std::string& style,
           const std::string& title = "");

  /// Text that is cut off at the bar's end.
  void bar_label(double from, double to, double y, double height, const std::string& text);

  void line(double x1, double y1, double x2, double y2, const std::string& style);
  void text(double x, double y, const std::string& text, const std::string& style = "");

  /// A name, and after it a remark in lighter type, which goes on a second line if a phone has no
  /// room for both. `y` is their top. Returns their bottom.
  double label(double y, const std::string& name, const std::string& remark);

  /// There are eight shapes.
  void marker(double x, double y, std::size_t shape, const std::string& style,
              const std::string& title = "");

  /// Columns of equal width across the drawing, with `heights` in [0, 1].
  void histogram(double y, double height, const std::vector<double>& heights);

  /// Ticks and their values under `y`. Returns the y below them.
  double axis(const Axis& axis, double y, std::string (*format)(double));

  /// `description` is for a screen reader.
  std::string finish(double height, const std::string& description) const;

 private:
  std::string body_;
};

/// A sample of a bar's style, and what it means.
std::string bar_key(const std::string& style, const std::string& meaning);
std::string marker_key(std::size_t shape, const std::string& style, const std::string& meaning);

/// `drawing` and `keys` are HTML.
std::string figure(const std::string& title, const std::string& drawing, const std::string& keys,
                   const std::string& caption);

/// A round time without the digits that format_duration would add: "2 ms".
std::string tick_time(double us);

}  // namespace jx
