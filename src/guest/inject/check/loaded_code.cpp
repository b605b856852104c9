#include "guest/inject/check/loaded_code.hpp"

#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <mutex>

#include "guest/inject/check/calling_library.hpp"

namespace jx::inject {
namespace {

/// More than this is a framework's, which compresses its cubins anyway.
constexpr std::size_t kMostFatBytes = std::size_t{64} << 20U;

struct LoadedCode {
  std::mutex mutex;
  std::set<std::string> files;
  std::unordered_map<std::string, std::optional<KernelCode>> by_symbol;
};

LoadedCode& loaded_code() {
  static auto* const instance = new LoadedCode;
  return *instance;
}

/// Where several kernels have one symbol, what is kept is safe for all.
void add_cubin(std::string_view cubin) {
  for (const CubinFunction& function : functions_in(cubin)) {
    const std::string symbol(function.name);
    if (author_of(symbol) != Author::Anyone || !can_read_code_for(function.architecture)) continue;
    const std::optional<KernelCode> code = read_kernel_code(function);
    std::optional<KernelCode>& kept = loaded_code().by_symbol.emplace(symbol, code).first->second;
    if (!code) kept.reset();
    if (!kept) continue;
    kept->has_atomics = kept->has_atomics || code->has_atomics;
    kept->polls = kept->polls || code->polls;
    kept->chooses = kept->chooses || code->chooses;
    for (auto word = kept->loaded.begin(); word != kept->loaded.end();)
      word = code->loaded.count(*word) != 0 ? std::next(word) : kept->loaded.erase(word);
  }
}

void add_file(const std::string& path) {
  const int file = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return;
  struct stat status {};
  ::fstat(file, &status);
  const auto bytes = static_cast<std::size_t>(status.st_size);
  void* data = ::mmap(nullptr, bytes, PROT_READ, MAP_PRIVATE, file, 0);
  ::close(file);
  if (data == MAP_FAILED) return;
  for (const ElfSection& section : sections_of({static_cast<const char*>(data), bytes})) {
    if (section.name != ".nv_fatbin" || section.bytes.size() > kMostFatBytes) continue;
    for (const std::string_view cubin : cubins_in(section.bytes)) add_cubin(cubin);
  }
  ::munmap(data, bytes);
}

std::vector<std::string> loaded_files() {
  std::vector<std::string> paths;
  ::dl_iterate_phdr(
      [](dl_phdr_info* loaded, std::size_t /*size*/, void* found) {
        const char* name = loaded->dlpi_name;
        static_cast<std::vector<std::string>*>(found)->emplace_back(
            *name != '\0' ? name : "/proc/self/exe");
        return 0;
      },
      &paths);
  return paths;
}

}  // namespace

void note_image(const void* image) {
  const auto* bytes = static_cast<const char*>(image);
  if (bytes == nullptr || std::strncmp(bytes, ELFMAG, SELFMAG) != 0) return;
  // The driver has accepted it, so its sections lie where its header says.
  constexpr std::size_t kLongestImage = std::size_t{1} << 32U;
  const std::lock_guard<std::mutex> lock(loaded_code().mutex);
  add_cubin({bytes, kLongestImage});
}

void find_code_of(Kernel& kernel, bool is_being_launched) {
  if (kernel.was_code_sought.exchange(true) || author_of(kernel.symbol) != Author::Anyone) return;
  if (is_being_launched && (kernel.launcher = author_of_caller()) != Author::Anyone) return;
  const std::vector<std::string> paths = loaded_files();
  LoadedCode& all = loaded_code();
  const std::lock_guard<std::mutex> lock(all.mutex);
  for (const std::string& path : paths) {
    if (all.by_symbol.count(kernel.symbol) == 0 && all.files.insert(path).second) add_file(path);
  }
  const auto found = all.by_symbol.find(kernel.symbol);
  if (found != all.by_symbol.end() && found->second) kernel.code = new KernelCode(*found->second);
}

}  // namespace jx::inject
