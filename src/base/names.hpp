#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace jx {

/// "unknown strategy 'pined'; did you mean 'pinned'? ...", with the choices.
std::string unknown_name(std::string_view what, std::string_view name,
                         const std::vector<std::string>& known);

/// The index of `name` in any letter case, with '_' for '-'. Throws InputError otherwise.
std::size_t match_name(std::string_view what, std::string_view name,
                       const std::vector<std::string>& known);

/// Specialise with `static constexpr const char* kWhat` and `static std::vector<std::string>
/// names()`, in the enumerators' order, to give an enum its spelling in flags and files.
template <class Enum>
struct EnumNames;

template <class Enum>
std::string name_of(Enum value) {
  return EnumNames<Enum>::names().at(static_cast<std::size_t>(value));
}

template <class Enum>
Enum parse_enum(std::string_view name) {
  return static_cast<Enum>(match_name(EnumNames<Enum>::kWhat, name, EnumNames<Enum>::names()));
}

}  // namespace jx
