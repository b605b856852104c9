#include "output/report/any_report.hpp"

#include "base/format.hpp"

namespace jx {
namespace {

template <std::size_t kIndex = 0>
AnyReport read_as(const Json& document, const std::string& kind) {
  if constexpr (kIndex == std::variant_size_v<AnyReport>) {
    document.fail(strf("this jetson-xfer does not know reports of kind '{}'", kind));
  } else {
    using Kind = std::variant_alternative_t<kIndex, AnyReport>;
    if (kind == decltype(Kind::config)::kKind) return document.as<Kind>();
    return read_as<kIndex + 1>(document, kind);
  }
}

}  // namespace

AnyReport read_any_report(const Json& document) {
  return read_as(document, report_kind(document));
}

std::string kind_of(const AnyReport& report) {
  return std::visit([](const auto& one) { return decltype(one.config)::kKind; }, report);
}

const Machine& machine_of(const AnyReport& report) {
  return *std::visit([](const auto& one) { return &one.machine; }, report);
}

bool is_complete(const AnyReport& report) {
  return std::visit([](const auto& one) { return one.complete; }, report);
}

Json document_of(const AnyReport& report) {
  return std::visit([](const auto& one) { return to_json(one); }, report);
}

}  // namespace jx
