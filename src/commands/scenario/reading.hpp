#pragma once

#include "commands/scenario/script.hpp"

namespace jx {

// Each part of the script reader throws an InputError that names the place.

/// A script is written by hand, so an unknown key is a mistake and not a later addition.
void require_known_keys(const Json& object, const std::vector<std::string>& known);

/// Letters, digits, '-' and '_': a name goes into listings and file names.
void require_plain_name(const Json& place, const std::string& name);

/// Text or a number, through `parse`.
template <class Parse>
auto parse_value(const Json& value, Parse parse) {
  const std::string text = value.is_string() ? value.as<std::string>() : value.dump_line();
  return naming(value.path(), [&] { return parse(text); });
}

/// A list, or one value that stands for a list of one. A missing key is an empty list.
std::vector<Json> one_or_many(const Json& object, const std::string& key);

std::size_t index_of(const Json& name, const char* what, const std::vector<std::string>& known);

/// The script's declarations, of which the variant's replace those of the same name.
void read_declarations(const Json& script, const Json& own, Variant& variant);

/// The streams, then the events, then "device".
std::vector<std::string> syncable_names(const Variant& variant);

/// `counted` says whether the step is inside a repeat. A `whole` operand has no plane and no rows.
Operand read_operand(const Json& json, const Variant& variant, bool counted, bool whole);

std::vector<Step> read_steps(const Json& list, const Variant& variant,
                             const std::vector<std::string>& variant_names);

/// Reads and checks every variant, so that nothing of a bad script runs.
Script read_script(const std::string& text, const std::string& default_name);

}  // namespace jx
