#include "commands/trace/shared_table.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/os/descriptor.hpp"

namespace jx {

std::shared_ptr<void> map_new_file(const std::string& path, std::size_t bytes) {
  const Descriptor file(::open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  const auto require = [&](bool done) {
    if (done) return;
    throw Error(
        Exit::CannotRun,
        strf("cannot write in the temporary folder: {}. TMPDIR names another place", last_error()));
  };
  require(file && write_all(file.get(), std::string(bytes, '\0')));
  ::fchmod(file.get(), 0666);
  void* memory = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  require(memory != MAP_FAILED);  // NOLINT(performance-no-int-to-ptr)
  return {memory, [bytes](void* mapped) { ::munmap(mapped, bytes); }};
}

}  // namespace jx
