// Small programs with one race in each, and its fix: racy [fixed] NAME.... A test finds the two
// lines by the name in their comments.

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstring>
#include <thread>
#include <vector>

#include "programs/corpus.cuh"

namespace {

bool fixed = false;
Outcome outcome;
cudaStream_t stream = nullptr;
int* frame = nullptr;

void sync_if_fixed() {
  if (fixed) cudaStreamSynchronize(stream);
}

/// Each frame starts with the GPU idle and `frame` about to be filled with its number.
template <class Body>
void each_frame(Body body) {
  for (int i = 1; i <= kFrames; ++i) {
    convert<int><<<1, kThreads, 0, stream>>>(frame, nullptr, kInts, i);
    body(i);
    cudaDeviceSynchronize();
  }
}

void download() {
  int* mask = pinned();
  std::vector<int> copy(kInts);
  each_frame([&](int i) {
    cudaMemcpyAsync(mask, frame, kBytes, cudaMemcpyDeviceToHost, stream);  // download by
    sync_if_fixed();
    std::memcpy(copy.data(), mask, kBytes);  // download
    outcome.expect(copy.back(), i);
  });
}

void upload() {
  int* staging = pinned();
  cudaEvent_t uploaded = new_event();
  each_frame([&](int i) {
    cudaMemcpyAsync(frame, staging, kBytes, cudaMemcpyHostToDevice, stream);  // upload by
    cudaEventRecord(uploaded, stream);
    if (fixed) cudaEventSynchronize(uploaded);
    staging[kInts / 2] = i;  // upload
  });
}

/// The forum thread's loop, which never waits at all.
void camera() {
  int* slots[2] = {mapped(), mapped()};
  int* detections = on_gpu();
  std::vector<int> copy(kInts);
  for (int i = 1; i <= kFrames; ++i) {
    convert<int><<<1, kThreads, 0, stream>>>(slots[i % 2], nullptr, kInts, i);  // camera by
    sync_if_fixed();
    std::memcpy(copy.data(), slots[i % 2], kBytes);  // camera
    outcome.expect(copy.back(), i);
    convert<<<1, kThreads, 0, stream>>>(detections, slots[i % 2], kInts, 0);
  }
}

/// The kernel changes a few pixels, and none at the start of a page.
void small_object() {
  int* mask = mapped();
  std::vector<int> copy(kInts);
  convert<int><<<1, kThreads, 0, stream>>>(mask + 5000, nullptr, 8, 7);  // small-object by
  sync_if_fixed();
  std::memcpy(copy.data(), mask, kBytes);  // small-object
  outcome.expect(copy[5000], 7);
}

/// The data comes out right.
void sleep_instead() {
  int* image = mapped();
  convert<int><<<1, kThreads, 0, stream>>>(image, nullptr, kInts, 7);  // sleep by
  ::usleep(200000);
  sync_if_fixed();
  outcome.expect(image[kInts / 2], 7);  // sleep
}

/// It ends while its kernel is still running.
void scalar() {
  int* count = mapped(sizeof(int));
  *mapped(sizeof(int)) = 1;  // The driver would put this on the same page.
  *count = 0;
  convert<int><<<1, kThreads, 0, stream>>>(count, nullptr, 1, 7);  // scalar by
  sync_if_fixed();
  outcome.expect(*count, 7);  // scalar
}

/// A blocking copy waits for a blocking stream, and for no other.
void blocking_copy() {
  int* mask = pinned();
  int* other = on_gpu();
  stream = new_stream(fixed ? cudaStreamDefault : cudaStreamNonBlocking);
  each_frame([&](int i) {
    int unrelated = 0;
    cudaMemcpyAsync(mask, frame, kBytes, cudaMemcpyDeviceToHost, stream);  // blocking-copy by
    cudaMemcpy(&unrelated, other, sizeof unrelated, cudaMemcpyDeviceToHost);
    outcome.expect(mask[0], i);  // blocking-copy
  });
  stream = new_stream();
}

void early_event() {
  int* mask = pinned();
  cudaEvent_t done = new_event();
  each_frame([&](int i) {
    cudaEventRecord(done, stream);
    cudaMemcpyAsync(mask, frame, kBytes, cudaMemcpyDeviceToHost, stream);  // early-event by
    if (fixed) cudaEventRecord(done, stream);
    cudaEventSynchronize(done);
    outcome.expect(mask[0], i);  // early-event
  });
}

void graph() {
  int* image = mapped();
  cudaGraph_t captured = nullptr;
  begin_capture(stream);
  convert<<<1, kThreads, 0, stream>>>(image, frame, kInts, 0);
  cudaGraphExec_t replay = end_capture(stream, captured);
  each_frame([&](int i) {
    cudaGraphLaunch(replay, stream);  // graph by
    sync_if_fixed();
    outcome.expect(image[0], i);  // graph
  });
}

void registered() {
  std::vector<int> mask(kInts);
  cudaHostRegister(mask.data(), kBytes, cudaHostRegisterDefault);
  each_frame([&](int i) {
    cudaMemcpyAsync(mask.data(), frame, kBytes, cudaMemcpyDefault, stream);  // registered by
    sync_if_fixed();
    outcome.expect(mask[kInts / 2], i);  // registered
  });
  cudaHostUnregister(mask.data());
}

/// Four slices, of which the CPU reads the last.
void volume() {
  int* voxels = pinned();
  const cudaMemcpy3DParms copy = volume_download(voxels, frame, 256);
  each_frame([&](int i) {
    cudaMemcpy3DAsync(&copy, stream);  // volume by
    sync_if_fixed();
    outcome.expect(voxels[kInts - 1], i);  // volume
  });
}

void managed_read() {
  int* image = managed();
  each_frame([&](int i) {
    convert<<<1, kThreads, 0, stream>>>(image, frame, kInts, 0);  // managed by
    sync_if_fixed();
    outcome.expect(image[0], i);  // managed
  });
}

/// To a socket of its own. The datagram must be sent, race or no race.
void udp() {
  int* mask = pinned();
  const int socket = ::socket(AF_INET, SOCK_DGRAM, 0);
  sockaddr_in self{AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
  auto* address = reinterpret_cast<sockaddr*>(&self);
  socklen_t length = sizeof self;
  if (::bind(socket, address, length) != 0 || ::getsockname(socket, address, &length) != 0)
    std::exit(3);
  each_frame([&](int i) {
    cudaMemcpyAsync(mask, frame, kBytes, cudaMemcpyDeviceToHost, stream);  // udp by
    sync_if_fixed();
    if (::sendto(socket, mask, 1400, 0, address, length) != 1400) std::exit(1);  // udp
    int first = 0;
    if (::recv(socket, &first, sizeof first, 0) != sizeof first) std::exit(1);
    outcome.expect(first, i);
  });
}

void file() {
  int* staging = pinned();
  FILE* source = std::fopen("/dev/zero", "rb");
  each_frame([&](int /*i*/) {
    cudaMemcpyAsync(frame, staging, kBytes, cudaMemcpyHostToDevice, stream);  // file by
    sync_if_fixed();
    if (std::fread(staging, 1, kBytes, source) != kBytes) std::exit(1);  // file
  });
}

void hand_over() {
  int* mask = pinned();
  each_frame([&](int i) {
    cudaMemcpyAsync(mask, frame, kBytes, cudaMemcpyDeviceToHost, stream);  // hand-over by
    std::thread([&] {
      sync_if_fixed();
      outcome.expect(mask[0], i);  // hand-over
    }).join();
  });
}

void two_streams() {
  int* staging = pinned();
  int* mask = pinned();
  cudaStream_t second = new_stream();
  cudaEvent_t uploaded = new_event();
  each_frame([&](int /*i*/) {
    cudaStreamSynchronize(stream);
    cudaMemcpyAsync(frame, staging, kBytes, cudaMemcpyHostToDevice, stream);  // two-streams by
    cudaEventRecord(uploaded, stream);
    if (fixed) cudaStreamWaitEvent(second, uploaded, 0);
    cudaMemcpyAsync(mask, frame, kBytes, cudaMemcpyDeviceToHost, second);  // two-streams
  });
}

/// Right on a desktop. The kernel does not use the buffer.
void busy() {
  int* next = managed();
  if (fixed) cudaStreamAttachMemAsync(stream, next, 0, cudaMemAttachHost);
  cudaStreamSynchronize(stream);
  convert<int><<<1, kThreads, 0, stream>>>(frame, nullptr, kInts, 1);  // busy by
  next[0] = 2;                                                         // busy
  cudaStreamSynchronize(stream);
}

void attached() {
  int* image = managed();
  each_frame([&](int i) {
    if (fixed) cudaStreamAttachMemAsync(stream, image, 0, cudaMemAttachGlobal);
    convert<<<1, kThreads, 0, stream>>>(image, frame, kInts, 0);    // attached
    cudaStreamAttachMemAsync(stream, image, 0, cudaMemAttachHost);  // attached by
    cudaStreamSynchronize(stream);
    outcome.expect(image[0], i);
  });
}

}  // namespace

int main(int argc, char** argv) {
  outcome.correct = fixed = argc > 1 && argv[1] == std::string("fixed");
  stream = new_stream();
  frame = on_gpu();
  return run_programs({{"download", download},
                       {"upload", upload},
                       {"camera", camera},
                       {"small-object", small_object},
                       {"sleep", sleep_instead},
                       {"scalar", scalar},
                       {"blocking-copy", blocking_copy},
                       {"early-event", early_event},
                       {"graph", graph},
                       {"registered", registered},
                       {"volume", volume},
                       {"managed", managed_read},
                       {"udp", udp},
                       {"file", file},
                       {"hand-over", hand_over},
                       {"two-streams", two_streams},
                       {"busy", busy},
                       {"attached", attached}},
                      argv + (fixed ? 2 : 1), outcome);
}
