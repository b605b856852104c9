#include "core/workload/npy.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/text.hpp"

namespace jx {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr std::size_t kLongestHeader = 65535;

struct Header {
  std::size_t item_bytes = 0;
  bool big_endian = false;
  bool fortran_order = false;
  std::vector<long long> shape;
};

float from_half(std::uint64_t bits) {
  const int exponent = static_cast<int>(bits >> 10U & 31U);
  const auto fraction = static_cast<float>(bits & 1023U);
  using Limits = std::numeric_limits<float>;
  const float special = fraction == 0 ? Limits::infinity() : Limits::quiet_NaN();
  const float size = exponent == 31  ? special
                     : exponent == 0 ? std::ldexp(fraction, -24)
                                     : std::ldexp(fraction + 1024, exponent - 25);
  return (bits & 0x8000U) != 0 ? -size : size;
}

template <class Real, class Bits>
float from_bits(Bits bits) {
  Real value = 0;
  std::memcpy(&value, &bits, sizeof value);
  return static_cast<float>(value);
}

float read_item(std::string_view bytes, bool big_endian) {
  const std::uint64_t bits = unsigned_at(bytes, 0, bytes.size(), big_endian);
  if (bytes.size() == 2) return from_half(bits);
  if (bytes.size() == 4) return from_bits<float>(static_cast<std::uint32_t>(bits));
  return from_bits<double>(bits);
}

/// The header is a Python dictionary. Returns the text from the key's value onwards.
std::string value_of(const std::string& header, const std::string& key) {
  const std::size_t at = header.find("'" + key + "'");
  const std::size_t colon = header.find(':', at);
  if (colon == std::string::npos) throw InputError(strf("its header has no '{}'", key));
  return trim(header.substr(colon + 1));
}

std::vector<long long> parse_shape(const std::string& text) {
  const std::size_t close = text.find(')');
  if (!starts_with(text, "(") || close == std::string::npos) {
    throw InputError("its header's shape is not a tuple");
  }
  std::vector<long long> shape;
  for (const std::string& part : split(text.substr(1, close - 1), ',')) {
    std::string digits = trim(part);
    if (ends_with(digits, "L")) digits.pop_back();  // Python 2 wrote "19L".
    if (digits.empty()) continue;
    shape.push_back(naming("its shape", [&] { return parse_integer(digits, 0, 1LL << 53U); }));
  }
  return shape;
}

Header parse_header(std::string text) {
  std::replace(text.begin(), text.end(), '"', '\'');
  const std::string rest = value_of(text, "descr");
  const std::string type = rest.substr(0, std::min<std::size_t>(rest.find(','), 24));
  if (type.size() < 5 || type[0] != '\'' || (type[1] != '<' && type[1] != '>') || type[2] != 'f' ||
      (type[3] != '2' && type[3] != '4' && type[3] != '8') || type[4] != '\'') {
    throw InputError(strf("it holds {}, and logits are float16, float32 or float64", type));
  }
  const std::string order = value_of(text, "fortran_order");
  if (!starts_with(order, "True") && !starts_with(order, "False")) {
    throw InputError("its header's fortran_order is neither True nor False");
  }
  return {static_cast<std::size_t>(type[3] - '0'), type[1] == '>', starts_with(order, "True"),
          parse_shape(value_of(text, "shape"))};
}

/// Consumes the start of `file`, up to the data.
Header take_header(std::string_view& file) {
  if (file.empty()) throw InputError("the file is empty");
  if (starts_with(file, "PK")) {
    throw InputError("it is a .npz or PyTorch archive; save one array with numpy.save");
  }
  const auto take = [&](std::size_t count) {
    if (file.size() < count) throw InputError("it is truncated inside its header");
    const std::string_view taken = file.substr(0, count);
    file.remove_prefix(count);
    return taken;
  };
  if (!starts_with(kMagic, file.substr(0, kMagic.size()))) {
    throw InputError("it is not a NumPy .npy file");
  }
  take(kMagic.size());
  const int version = static_cast<unsigned char>(take(2)[0]);
  if (version < 1 || version > 3) throw InputError(strf("unknown .npy version {}", version));
  const std::size_t length = unsigned_at(take(version == 1 ? 2 : 4), 0, 4, false);
  if (length > kLongestHeader) throw InputError("its header is absurdly long");
  return parse_header(std::string(take(length)));
}

Logits empty_logits(std::vector<long long> shape) {
  std::vector<std::string> sides;
  sides.reserve(shape.size());
  for (const long long side : shape) sides.push_back(std::to_string(side));
  const auto require = [&](bool holds, const std::string& cause) {
    if (!holds) throw InputError(strf("its shape is ({}): {}", join(sides, ", "), cause));
  };
  if (shape.size() == 4) {
    require(shape[0] == 1, "save one frame, not a batch");
    shape.erase(shape.begin());
  }
  require(shape.size() == 3, "logits are (classes, height, width), with or without a batch axis");
  require(shape[0] >= kMinClasses && shape[0] <= kMaxClasses,
          strf("the classes come first, and there must be {} to {}", kMinClasses, kMaxClasses));
  require(std::min(shape[1], shape[2]) >= 1 && std::max(shape[1], shape[2]) <= kLongestSide,
          strf("height and width must be from 1 to {}", kLongestSide));
  return {{static_cast<int>(shape[2]), static_cast<int>(shape[1])}, static_cast<int>(shape[0]), {}};
}

}  // namespace

Logits decode_npy(std::string_view file) {
  const Header header = take_header(file);
  Logits logits = empty_logits(header.shape);
  const auto classes = static_cast<std::size_t>(logits.classes);
  const auto height = static_cast<std::size_t>(logits.grid.height);
  const auto width = static_cast<std::size_t>(logits.grid.width);
  const std::size_t count = classes * height * width;
  if (file.size() < count * header.item_bytes) {
    throw InputError(strf("it is truncated: its header promises {} of data, and it holds {}",
                          count_of(count * header.item_bytes, "byte"),
                          count_of(file.size(), "byte")));
  }
  logits.values.resize(count);
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t item =
        header.fortran_order
            ? i / (height * width) + classes * (i / width % height + height * (i % width))
            : i;
    logits.values[i] =
        read_item(file.substr(item * header.item_bytes, header.item_bytes), header.big_endian);
  }
  return logits;
}

}  // namespace jx
