#include "commands/trace/source_lookup.hpp"

#include <dwarf.h>
#include <elfutils/libdwfl.h>

#include "base/text.hpp"

namespace jx {
namespace {

std::string text_of(Dwarf_Die& die, unsigned attribute) {
  Dwarf_Attribute value;
  const char* text = ::dwarf_formstring(::dwarf_attr_integrate(&die, attribute, &value));
  return text != nullptr ? text : "";
}

Dwarf_Word number_of(Dwarf_Die& die, unsigned attribute) {
  Dwarf_Attribute value;
  Dwarf_Word number = 0;
  ::dwarf_formudata(::dwarf_attr(&die, attribute, &value), &number);
  return number;
}

SourcePlace place_in(Dwarf_Die& unit, const char* file, Dwarf_Word line) {
  if (file == nullptr || line == 0) return {};
  return {"", file[0] == '/' ? file : text_of(unit, DW_AT_comp_dir) + "/" + file,
          static_cast<std::uint32_t>(line)};
}

/// Adds the calls that are inlined into `scope` at the address, outermost first.
void add_inlined_calls(Dwarf_Die scope, Dwarf_Addr address, std::vector<Dwarf_Die>& calls) {
  Dwarf_Die child;
  for (int end = ::dwarf_child(&scope, &child); end == 0; end = ::dwarf_siblingof(&child, &child)) {
    if (::dwarf_haspc(&child, address) != 1) continue;
    if (::dwarf_tag(&child) == DW_TAG_inlined_subroutine) calls.push_back(child);
    return add_inlined_calls(child, address, calls);
  }
}

}  // namespace

class SourceLookup::Module {
 public:
  explicit Module(const std::string& path) {
    module_ = ::dwfl_report_elf(session_.get(), "", path.c_str(), -1, 0, true);
    ::dwfl_report_end(session_.get(), nullptr, nullptr);
  }

  std::vector<SourcePlace> places_at(Dwarf_Addr address) {
    // clang leaves out the table of addresses that libdw's own search for a unit needs.
    Dwarf_Addr bias = 0;
    Dwarf_Die* unit = nullptr;
    while ((unit = ::dwfl_module_nextcu(module_, unit, &bias)) != nullptr) {
      if (::dwarf_haspc(unit, address - bias) == 1) break;
    }
    std::vector<SourcePlace> places(1);
    if (unit != nullptr) places = places_in(*unit, address - bias);
    GElf_Off offset = 0;
    GElf_Sym symbol;
    const char* name =
        ::dwfl_module_addrinfo(module_, address, &offset, &symbol, nullptr, nullptr, nullptr);
    // What follows a dot names a part or a copy of the function that the optimiser made.
    if (name != nullptr && offset < symbol.st_size) places.back().function = split(name, '.')[0];
    return places;
  }

 private:
  std::vector<SourcePlace> places_in(Dwarf_Die& unit, Dwarf_Addr address) {
    Dwarf_Line* row = ::dwarf_getsrc_die(&unit, address);
    int line = 0;
    ::dwarf_lineno(row, &line);
    std::vector<SourcePlace> places = {
        place_in(unit, ::dwarf_linesrc(row, nullptr, nullptr), static_cast<Dwarf_Word>(line))};
    std::vector<Dwarf_Die> calls;
    for (Dwarf_Die& function : functions_of(unit)) {
      if (calls.empty() && ::dwarf_haspc(&function, address) == 1)
        add_inlined_calls(function, address, calls);
    }
    Dwarf_Files* files = nullptr;
    ::dwarf_getsrcfiles(&unit, &files, nullptr);
    for (auto call = calls.rbegin(); call != calls.rend(); ++call) {
      const std::string mangled = text_of(*call, DW_AT_linkage_name);
      places.back().function = mangled.empty() ? text_of(*call, DW_AT_name) : mangled;
      const char* file =
          ::dwarf_filesrc(files, number_of(*call, DW_AT_call_file), nullptr, nullptr);
      places.push_back(place_in(unit, file, number_of(*call, DW_AT_call_line)));
    }
    return places;
  }

  /// A lambda's code lies outside the function that it is declared in, where libdw's own search for
  /// scopes does not look.
  std::vector<Dwarf_Die>& functions_of(Dwarf_Die& unit) {
    const auto found = functions_.try_emplace(::dwarf_dieoffset(&unit));
    const auto keep = [](Dwarf_Die* function, void* list) -> int {
      static_cast<std::vector<Dwarf_Die>*>(list)->push_back(*function);
      return DWARF_CB_OK;
    };
    if (found.second) ::dwarf_getfuncs(&unit, keep, &found.first->second, 0);
    return found.first->second;
  }

  static constexpr Dwfl_Callbacks kCallbacks = {nullptr, ::dwfl_standard_find_debuginfo,
                                                ::dwfl_offline_section_address, nullptr};
  std::unique_ptr<Dwfl, void (*)(Dwfl*)> session_{::dwfl_begin(&kCallbacks), ::dwfl_end};
  Dwfl_Module* module_ = nullptr;  // Each of libdw's functions finds nothing in a null one.
  std::map<Dwarf_Off, std::vector<Dwarf_Die>> functions_;  // by unit
};

SourceLookup::SourceLookup() = default;
SourceLookup::~SourceLookup() = default;

const std::vector<SourcePlace>& SourceLookup::places_of(const NativeFrame& frame) {
  std::unique_ptr<Module>& module = modules_[frame.module];
  if (!module) module = std::make_unique<Module>(frame.module);
  std::vector<SourcePlace>& places = places_[{module.get(), frame.address}];
  if (places.empty()) places = module->places_at(frame.address);
  if (places.back().function.empty()) places.back().function = frame.symbol;
  return places;
}

}  // namespace jx
