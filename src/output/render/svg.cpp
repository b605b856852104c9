#include "output/render/svg.hpp"

#include <algorithm>
#include <cmath>

#include "base/format.hpp"
#include "base/text.hpp"
#include "output/render/xml.hpp"

namespace jx {
namespace {

constexpr int kMostTicks = 6;

std::string percent(double share) {
  return strf("{:.2f}%", 100 * share);
}

std::string title_element(const std::string& title) {
  return title.empty() ? "" : "<title>" + xml_text(title) + "</title>";
}

const char* shape_path(std::size_t shape) {
  static const char* const paths[] = {"M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
                                      "M-3.5-3.5h7v7h-7z",
                                      "M0-4.5L4.5 4h-9z",
                                      "M0-5L5 0 0 5-5 0z",
                                      "M0 4.5L4.5-4h-9z",
                                      "M-1.2-5h2.4v3.8H5v2.4H1.2V5h-2.4V1.2H-5v-2.4h3.8z",
                                      "M-4-4.5L4.5 0-4 4.5z",
                                      "M-4-4h8L-4 4h8z"};
  return paths[shape % std::size(paths)];
}

std::string key(const std::string& sample, const std::string& meaning) {
  return strf(R"(<span><svg width="24" height="12" aria-hidden="true">{}</svg>{}</span>)", sample,
              xml_text(meaning));
}

}  // namespace

Axis Axis::linear(double low, double high) {
  return {low, std::max(high, low + std::max(1e-3, std::abs(low) * 1e-6)), false};
}

Axis Axis::logarithmic(double low, double high) {
  const double start = std::max(low, 1e-3);
  return {start, std::max(high, start * 1.01), true};
}

double Axis::share(double value) const {
  const double inside = std::clamp(value, low_, high_);
  return is_log_ ? std::log(inside / low_) / std::log(high_ / low_)
                 : (inside - low_) / (high_ - low_);
}

std::vector<double> Axis::ticks() const {
  std::vector<double> ticks;
  if (is_log_ && high_ > 6 * low_) {
    const double decades = std::log10(high_ / low_);
    const int stride = static_cast<int>(decades / kMostTicks) + 1;
    for (auto power = static_cast<int>(std::floor(std::log10(low_)));
         std::pow(10.0, power) <= high_; power += stride) {
      for (const double digit : {1, 2, 5}) {
        const double value = digit * std::pow(10.0, power);
        if (holds(value) && (digit == 1 || decades < 2)) ticks.push_back(value);
      }
    }
    return ticks;
  }
  const double least_step = (high_ - low_) / (is_log_ ? 3 : kMostTicks - 1.0);
  const double unit = std::pow(10.0, std::floor(std::log10(least_step)));
  const double digit = least_step / unit;
  const double step = unit * (digit <= 1 ? 1 : digit <= 2 ? 2 : digit <= 5 ? 5 : 10);
  for (int i = 0; i < kMostTicks; ++i) {
    const double value = (std::ceil(low_ / step) + i) * step;
    if (value <= high_) ticks.push_back(value);
  }
  return ticks;
}

void Svg::bar(double from, double to, double y, double height, const std::string& style,
              const std::string& title) {
  // Anything that took time can be seen.
  body_ +=
      strf(R"(<rect class="{}" x="{}" y="{:g}" width="{}" height="{:g}">{}</rect>)", style,
           percent(from), y, percent(std::max(to - from, 0.001)), height, title_element(title));
}

void Svg::bar_label(double from, double to, double y, double height, const std::string& text) {
  body_ += strf(
      R"(<svg x="{}" y="{:g}" width="{}" height="{:g}"><text class="on-bar" x="5" y="{:g}">{}</text></svg>)",
      percent(from), y, percent(to - from), height, height / 2 + 4, xml_text(text));
}

void Svg::line(double x1, double y1, double x2, double y2, const std::string& style) {
  body_ += strf(R"(<line class="{}" x1="{}" y1="{:.1f}" x2="{}" y2="{:.1f}"/>)", style, percent(x1),
                y1, percent(x2), y2);
}

void Svg::text(double x, double y, const std::string& text, const std::string& style) {
  body_ +=
      strf(R"(<text class="{}" x="{}" y="{:.1f}">{}</text>)", style, percent(x), y, xml_text(text));
}

double Svg::label(double y, const std::string& name, const std::string& remark) {
  constexpr std::size_t kPhoneColumns = 40;
  const bool breaks = !remark.empty() && columns(name) + columns(remark) > kPhoneColumns;
  body_ += strf(R"(<text class="name" y="{:g}">{}<tspan class="soft" {}>{}</tspan></text>)", y + 13,
                xml_text(name), breaks ? R"(x="0" dy="14")" : R"(dx="8")", xml_text(remark));
  return y + (breaks ? 32 : 18);
}

void Svg::marker(double x, double y, std::size_t shape, const std::string& style,
                 const std::string& title) {
  body_ += strf(R"(<svg class="free" x="{}" y="{:.1f}"><path class="{}" d="{}">{}</path></svg>)",
                percent(x), y, style, shape_path(shape), title_element(title));
}

void Svg::histogram(double y, double height, const std::vector<double>& heights) {
  std::string path = "M0 100";
  for (const double column : heights) path += strf("V{:.0f}h1", 100 - 100 * column);
  body_ += strf(
      R"(<svg y="{:g}" height="{:g}" viewBox="0 0 {} 100" preserveAspectRatio="none"><path class="area" d="{}V100z"/></svg>)",
      y, height, heights.size(), path);
}

double Svg::axis(const Axis& axis, double y, std::string (*format)(double)) {
  line(0, y, 1, y, "rule");
  for (const double tick : axis.ticks()) {
    const double x = axis.share(tick);
    line(x, y, x, y + 4, "rule");
    text(x, y + 17, format(tick), x < 0.05 ? "soft" : x > 0.92 ? "soft end" : "soft middle");
  }
  return y + 24;
}

std::string Svg::finish(double height, const std::string& description) const {
  return strf(
             R"(<svg class="chart" role="img" aria-label="{}" width="100%" height="{:g}">{}</svg>)",
             xml_text(description), height, body_) +
         "\n";
}

std::string bar_key(const std::string& style, const std::string& meaning) {
  return key(strf(R"(<rect class="{}" x="1" y="1" width="22" height="10"/>)", style), meaning);
}

std::string marker_key(std::size_t shape, const std::string& style, const std::string& meaning) {
  return key(strf(R"svg(<path class="{}" transform="translate(12 6)" d="{}"/>)svg", style,
                  shape_path(shape)),
             meaning);
}

std::string figure(const std::string& title, const std::string& drawing, const std::string& keys,
                   const std::string& caption) {
  return strf(
      "<figure><h3>{}</h3>\n<div class=\"keys\">{}</div>\n{}<figcaption>{}</figcaption></figure>\n",
      xml_text(title), keys, drawing, xml_text(caption));
}

std::string tick_time(double us) {
  if (us == 0) return "0";
  return us < 1e3   ? strf("{:g} us", us)
         : us < 1e6 ? strf("{:g} ms", us / 1e3)
                    : strf("{:g} s", us / 1e6);
}

}  // namespace jx
