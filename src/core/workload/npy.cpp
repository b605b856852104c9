#include "core/workload/npy.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "core/workload/mask_output.hpp"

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
  const auto half = static_cast<std::uint16_t>(bits);
  float value = 0;
  to_floats(&half, Element::Float16, 1, &value);
  return value;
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

/// An axis of the file: its length, and how many items lie between two steps along it.
struct Axis {
  std::size_t length;
  std::size_t stride;
};

bool could_be_classes(const Axis& axis) {
  return axis.length >= 1 && axis.length <= kMaxClasses;
}

/// Read with the classes first, such logits would be over twice as tall as wide and narrower than
/// their classes, or have just as many classes as rows. Or they would be upright, where with the
/// classes last they have a camera's shape.
bool looks_channels_last(std::size_t first, std::size_t middle, std::size_t last) {
  constexpr std::size_t kManyClasses = 64;
  if (middle > last && 4 * middle >= 5 * first && 2 * middle <= 5 * first) return true;
  if (last < first) return middle > 2 * last || first == middle;
  return first == middle && first >= kManyClasses && last > first;
}

/// The axes of the classes, the rows and the columns.
std::array<Axis, 3> axes_of(const Header& header, std::optional<int> classes) {
  std::vector<std::string> sides;
  sides.reserve(header.shape.size());
  for (const long long side : header.shape) sides.push_back(std::to_string(side));
  const auto require = [&](bool holds, const std::string& cause) {
    if (!holds) throw InputError(strf("its shape is ({}): {}", join(sides, ", "), cause));
  };
  std::vector<std::size_t> shape(header.shape.begin(), header.shape.end());
  if (shape.size() == 4) {
    require(shape[0] == 1, "save one frame, not a batch");
    shape.erase(shape.begin());
  }
  if (shape.size() == 2) shape.insert(shape.begin(), 1);
  require(shape.size() == 3, "logits are (classes, height, width), with or without a batch axis");
  const Axis first{shape[0], header.fortran_order ? 1 : shape[1] * shape[2]};
  const Axis middle{shape[1], header.fortran_order ? shape[0] : shape[2]};
  const Axis last{shape[2], header.fortran_order ? shape[0] * shape[1] : 1};

  const auto is_named = [&](const Axis& axis) {
    return classes && static_cast<std::size_t>(*classes) == axis.length;
  };
  const bool is_one_channel_last = last.length == 1 && middle.length > 1 && first.length > 1;
  const bool is_last = could_be_classes(last) && !is_named(first) &&
                       (is_named(last) || first.length > kMaxClasses || is_one_channel_last);
  const std::array<Axis, 3> axes = {is_last ? last : first, is_last ? first : middle,
                                    is_last ? middle : last};
  require(could_be_classes(axes[0]),
          strf("the classes come first or last, and there must be 1 to {}", kMaxClasses));
  require(classes || is_last || first.length == 1 || last.length == 1 || !could_be_classes(last) ||
              !looks_channels_last(first.length, middle.length, last.length),
          strf("that could be {0} classes first, or {1} classes last. Say which with --classes {0} "
               "or --classes {1}",
               first.length, last.length));
  const auto lengths = std::minmax(axes[1].length, axes[2].length);
  require(lengths.first >= 1 && lengths.second <= kLongestSide,
          strf("height and width must be from 1 to {}", kLongestSide));
  return axes;
}

}  // namespace

Logits decode_npy(std::string_view file, std::optional<int> classes,
                  std::optional<float> threshold) {
  const Header header = take_header(file);
  const auto [planes, rows, columns] = axes_of(header, classes);
  const std::size_t count = planes.length * rows.length * columns.length;
  if (file.size() < count * header.item_bytes) {
    throw InputError(strf("it is truncated: its header promises {} of data, and it holds {}",
                          count_of(count * header.item_bytes, "byte"),
                          count_of(file.size(), "byte")));
  }
  Logits logits{{static_cast<int>(columns.length), static_cast<int>(rows.length)},
                static_cast<int>(planes.length),
                std::vector<float>(count)};
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t item = i / (rows.length * columns.length) * planes.stride +
                             i / columns.length % rows.length * rows.stride +
                             i % columns.length * columns.stride;
    logits.values[i] =
        read_item(file.substr(item * header.item_bytes, header.item_bytes), header.big_endian);
  }
  if (logits.classes > 1 && threshold) {
    throw InputError(strf("it has {} classes, and --threshold is for one channel", logits.classes));
  }
  if (logits.classes == 1) {
    logits.values.insert(logits.values.begin(), count,
                         threshold.value_or(likely_threshold(logits.values)));
    logits.classes = kMinClasses;
  }
  return logits;
}

}  // namespace jx
