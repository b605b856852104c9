#include "guest/watch/kernel_traits.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>

#include "core/model/symbols.hpp"

namespace jx {
namespace {

bool has_any(const std::string& text, std::initializer_list<const char*> parts) {
  return std::any_of(parts.begin(), parts.end(),
                     [&](const char* part) { return text.find(part) != std::string::npos; });
}

Structures structures_of(const std::string& symbol) {
  if (has_any(symbol, {"xmma", "nvjet_"})) return Structures::Cleared;
  if (has_any(symbol,
              {"6native29vectorized_elementwise_kernel", "6native27unrolled_elementwise_kernel"}))
    return Structures::Contiguous;
  if (has_any(symbol, {"6native18elementwise_kernel"})) return Structures::Strided;
  if (has_any(symbol, {"6native13reduce_kernel"})) return Structures::Reduction;
  return has_any(symbol, {"CatArrayBatchedCopy"}) ? Structures::Concatenation : Structures::Unknown;
}

/// The parts of the last list in brackets, such as "float const*" and "int".
std::vector<std::string> parameters_in(const std::string& declaration) {
  std::vector<std::string> names(1);
  int depth = 0;
  for (auto c = declaration.rbegin(); c != declaration.rend(); ++c) {
    if (*c == '(' || *c == '<' || *c == '{') --depth;
    if (depth == 1 && *c == ',') {
      names.emplace(names.begin());
    } else if (depth > 0) {
      names.front().insert(0, 1, *c);
    }
    if (*c == ')' || *c == '>' || *c == '}') ++depth;
    if (depth == 0) break;
  }
  return names;
}

bool drop_suffix(std::string& text, std::string_view suffix) {
  const std::size_t rest = text.size() - std::min(text.size(), suffix.size());
  if (std::string_view(text).substr(rest) != suffix) return false;
  text.resize(rest);
  return true;
}

ParameterType type_named(std::string name) {
  static const std::map<std::string, std::size_t> sizes = {
      {"char", 1},         {"signed char", 1},   {"unsigned char", 1},
      {"bool", 1},         {"short", 2},         {"unsigned short", 2},
      {"__half", 2},       {"__nv_bfloat16", 2}, {"int", 4},
      {"unsigned int", 4}, {"float", 4},         {"double", 8},
      {"long", 8},         {"unsigned long", 8}, {"unsigned long long", 8},
      {"long long", 8}};
  name.erase(0, name.find_first_not_of(' '));
  ParameterType type{name};
  type.is_tensor_view = has_any(name, {"TensorInfo<", "Accessor<"});
  type.has_indices = has_any(name, {"long*", "long const*", "TensorInfo<long"});
  drop_suffix(name, " restrict");
  type.is_pointer = drop_suffix(name, "*");
  if (!type.is_pointer) return type;
  drop_suffix(name, " volatile");
  type.is_const = drop_suffix(name, " const");
  const auto size = sizes.find(name);
  if (size != sizes.end()) type.element = size->second;
  return type;
}

}  // namespace

const ParameterType& KernelTraits::type_of(std::size_t parameter) const {
  static const auto* const unknown = new ParameterType;
  return parameter < parameters.size() ? parameters[parameter] : *unknown;
}

Author author_of(const std::string& symbol) {
  if (has_any(symbol, {"2at6native", "2at4cuda"})) return Author::PyTorch;
  // CuPy, then cuBLAS and cuDNN, then TensorRT.
  return has_any(symbol,
                 {"cupy_", "cublas", "nvjet_", "xmma", "cutlass", "cudnn", "_sgemm_", "_hgemm_",
                  "gemv2", "gemvx", "gemvNSP", "gemmSN", "gemmk1", "__myl_", "_trt", "nvinfer1"})
             ? Author::Library
             : Author::Anyone;
}

KernelTraits traits_of_kernel(const std::string& symbol, Author launcher) {
  KernelTraits traits;
  traits.author = author_of(symbol) != Author::Anyone ? author_of(symbol) : launcher;
  traits.layout = structures_of(symbol);
  constexpr std::string_view kLists = "18TensorListMetadataILi";
  const std::size_t lists = symbol.find(kLists);
  if (lists != std::string::npos)
    traits.lists = std::strtoul(&symbol[lists + kLists.size()], nullptr, 10);
  traits.is_indexed = has_any(symbol, {"index_", "indexSelect", "indexFunc", "scatter", "_gather",
                                       "embedding", "_take", "_put"});
  // The blocks of a scan or a sort wait only for each other.
  traits.may_synchronise =
      traits.author == Author::Anyone && !has_any(symbol, {"N3cub", "N6thrust"});
  const std::string declaration = demangled(symbol);
  if (declaration == symbol) return traits;
  for (const std::string& name : parameters_in(declaration))
    traits.parameters.push_back(type_named(name));
  return traits;
}

}  // namespace jx
