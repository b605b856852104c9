#pragma once

#include <cstdint>
#include <string>

namespace jx {

/// For a CUresult that a kernel's fault causes, and that every later call in the context returns
/// too, what the fault was. Null for any other.
inline const char* gpu_fault_name(std::uint32_t result) {
  constexpr struct {
    std::uint32_t result;
    const char* name;
  } kFaults[] = {{700, "an illegal memory access"},     {702, "a launch time-out"},
                 {710, "a device-side assert"},         {714, "a hardware stack error"},
                 {715, "an illegal instruction"},       {716, "a misaligned address"},
                 {717, "an invalid address space"},     {718, "an invalid program counter"},
                 {719, "an unspecified launch failure"}};
  for (const auto& fault : kFaults) {
    if (fault.result == result) return fault.name;
  }
  return nullptr;
}

/// "an illegal memory access (error 700)"
inline std::string fault_phrase(std::uint32_t result) {
  const char* name = gpu_fault_name(result);
  return std::string(name != nullptr ? name : "a fault") + " (error " + std::to_string(result) +
         ")";
}

}  // namespace jx
