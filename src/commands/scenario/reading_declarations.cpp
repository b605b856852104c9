#include <algorithm>

#include "base/format.hpp"
#include "base/text.hpp"
#include "commands/scenario/reading.hpp"

namespace jx {
namespace {

struct Entry {
  std::string name;
  Json settings;
};

/// A section is a list of names, or an object that gives each name its settings.
std::vector<Entry> entries_of(const Json& owner, const std::string& key) {
  std::vector<Entry> entries;
  if (owner.has(key) && owner.member(key).is_object()) {
    const Json section = owner.member(key);
    for (const std::string& name : section.keys()) {
      entries.push_back({name, section.member(name)});
      require_plain_name(entries.back().settings, name);
    }
    return entries;
  }
  for (const Json& name : one_or_many(owner, key)) {
    if (key == "buffers") name.fail("a buffer needs its memory and size, so make this an object");
    entries.push_back({name.as<std::string>(), Json::parse("{}")});
    require_plain_name(name, entries.back().name);
  }
  return entries;
}

std::vector<Entry> merged_entries(const Json& script, const Json& own, const std::string& key,
                                  std::size_t most = limits::kDeclarations) {
  std::vector<Entry> entries = entries_of(script, key);
  for (const Entry& entry : entries_of(own, key)) {
    const auto same = std::find_if(entries.begin(), entries.end(),
                                   [&](const Entry& other) { return other.name == entry.name; });
    if (same == entries.end()) {
      entries.push_back(entry);
    } else {
      *same = entry;
    }
  }
  if (entries.size() > most) throw InputError(strf("{}: there may be at most {}", key, most));
  return entries;
}

void require_distinct(const char* what, const std::vector<std::string>& names) {
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (match_name(what, names[i], names) != i) {
      throw InputError(strf("the name '{}' is taken, so a {} cannot have it", names[i], what));
    }
  }
}

Declaration read_common(const Entry& entry, const Variant& variant, std::vector<std::string> keys) {
  keys.emplace_back("context");
  require_known_keys(entry.settings, keys);
  Declaration declaration{entry.name, 0};
  if (entry.settings.has("context")) {
    declaration.context =
        index_of(entry.settings.member("context"), "context", names_in(variant.contexts));
  }
  return declaration;
}

/// A plain size is cut into rows of up to 4,096 bytes, since evidence is given in rows.
Size2d parse_buffer_size(const std::string& text) {
  if (lower(text).find('x') != std::string::npos) return parse_size2d(text, limits::kBufferSide);
  const std::uint64_t bytes = parse_bytes(text, 1, limits::kTotalBytes);
  const std::uint64_t narrowest = (bytes + limits::kBufferSide - 1) / limits::kBufferSide;
  std::uint64_t width = narrowest > 4096 ? limits::kBufferSide : 4096;
  while (bytes % width != 0) --width;
  if (width < narrowest) {
    throw InputError(strf("{} bytes do not divide into rows; give WIDTHxHEIGHT", bytes));
  }
  return {static_cast<int>(width), static_cast<int>(bytes / width)};
}

BufferDeclaration read_buffer(const Entry& entry, const Variant& variant) {
  BufferDeclaration buffer;
  static_cast<Declaration&>(buffer) =
      read_common(entry, variant, {"memory", "size", "slots", "source"});
  Json json = entry.settings;
  json.field("memory", buffer.memory);
  buffer.size = parse_value(json.member("size"), parse_buffer_size);
  if (json.has("slots")) json.field("slots", buffer.slots, 1, limits::kRingSlots);
  json.field_or_default("source", buffer.source);
  if (buffer.source == Source::Camera &&
      (buffer.memory == MemoryKind::Pageable || buffer.memory == MemoryKind::Managed)) {
    json.fail("a camera writes device, pitched, array, pinned or mapped memory");
  }
  if (buffer.source == Source::Egl) {
    if (buffer.memory != MemoryKind::Array && buffer.memory != MemoryKind::Pitched) {
      json.fail("an EGL frame's memory is array or pitched");
    }
    if (buffer.size.width % 2 != 0 || buffer.size.height % 2 != 0) {
      json.fail("an EGL frame is NV12, so its width and height are even");
    }
  }
  return buffer;
}

void require_total_size(const std::vector<BufferDeclaration>& buffers) {
  std::uint64_t all = 0;
  std::uint64_t managed = 0;
  for (const BufferDeclaration& buffer : buffers) {
    all += bytes_of(buffer);
    if (buffer.memory == MemoryKind::Managed) managed += bytes_of(buffer);
  }
  const auto require = [](const char* what, std::uint64_t sum, std::uint64_t limit) {
    if (sum <= limit) return;
    throw InputError(strf("buffers: {} come to {}, and the limit is {}", what, format_bytes(sum),
                          format_bytes(limit)));
  };
  require("they", all, limits::kTotalBytes);
  require("the managed ones", managed, kManagedLimitBytes);
}

}  // namespace

std::uint64_t bytes_of(const BufferDeclaration& buffer) {
  // A padded row is taken to be rounded up to 512 bytes, as it is on every GPU that we know.
  const bool padded = buffer.memory == MemoryKind::Pitched || buffer.memory == MemoryKind::Array;
  std::uint64_t bytes = 0;
  for (int plane = 0; plane < buffer.planes(); ++plane) {
    Size2d size = buffer.plane_size(plane);
    if (padded) size.width = (size.width + 511) / 512 * 512;
    bytes += size.area() * static_cast<std::uint64_t>(buffer.slots);
  }
  return bytes;
}

void read_declarations(const Json& script, const Json& own, Variant& variant) {
  variant.contexts = {{"primary", false}};
  for (Entry& entry : merged_entries(script, own, "contexts", limits::kContexts)) {
    require_known_keys(entry.settings, {"own_process"});
    variant.contexts.push_back({entry.name, false});
    entry.settings.field_or_default("own_process", variant.contexts.back().own_process);
  }
  require_distinct("context", names_in(variant.contexts));

  for (const Entry& entry : merged_entries(script, own, "threads")) {
    variant.threads.push_back(read_common(entry, variant, {}));
  }
  if (variant.threads.empty()) variant.threads.push_back({"main", 0});
  require_distinct("thread", names_in(variant.threads));

  variant.streams = {{{"default", 0}, StreamKind::Legacy},
                     {{"per-thread", 0}, StreamKind::Blocking}};
  for (Entry& entry : merged_entries(script, own, "streams")) {
    StreamDeclaration stream{read_common(entry, variant, {"non_blocking"}), StreamKind::Blocking};
    bool non_blocking = false;
    entry.settings.field_or_default("non_blocking", non_blocking);
    if (non_blocking) stream.kind = StreamKind::NonBlocking;
    variant.streams.push_back(stream);
  }
  for (const Entry& entry : merged_entries(script, own, "events")) {
    variant.events.push_back(read_common(entry, variant, {}));
  }
  require_distinct("stream or event", syncable_names(variant));

  for (const Entry& entry : merged_entries(script, own, "buffers")) {
    variant.buffers.push_back(read_buffer(entry, variant));
  }
  require_distinct("buffer", names_in(variant.buffers));
  require_total_size(variant.buffers);
}

std::vector<std::string> syncable_names(const Variant& variant) {
  std::vector<std::string> names = names_in(variant.streams);
  for (const Declaration& event : variant.events) names.push_back(event.name);
  names.emplace_back("device");
  return names;
}

}  // namespace jx
