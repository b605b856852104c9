// Loops over recorded input, for `compare --live`: clip SHAPE [NAME=NUMBER]...

#include <cstdlib>
#include <map>
#include <string>

#include "programs/frames/common.cuh"

namespace {

std::map<std::string, int> settings = {{"frames", 1000000}, {"gpu", 2000}, {"cpu", 500},
                                       {"launches", 100},   {"every", 0},  {"stall", 0},
                                       {"sleep", 0},        {"period", 0}, {"depth", 3},
                                       {"warm", 0},         {"crash", 0},  {"decode", 0}};

/// It is a count of steps and not a time, so it follows the machine's speed as real work does.
__attribute__((noinline)) void prepare(int roughly_us) {
  volatile unsigned state = 1;
  for (int step = 0; step < 400 * roughly_us; ++step) state = state * 1664525U + 1013904223U;
}

void plain(const Model& model) {
  const int gpu = settings["gpu"];
  const int cpu = settings["cpu"];
  const int every = settings["every"];
  Camera camera(settings["period"]);
  for (int frame = 0; frame < settings["warm"]; ++frame) {
    bystander<<<1, kThreads>>>(gpu);
    cudaDeviceSynchronize();  // warms up
  }
  for (int frame = 1; frame <= settings["frames"]; ++frame) {
    if (settings["period"] > 0) camera.read();
    if (settings["sleep"] > 0) nap(settings["sleep"]);                // sleeps
    if (every > 0 && frame % every == 0) compute(settings["stall"]);  // stalls
    prepare(cpu);                                                     // prepares
    model.infer(gpu);
    if (frame == settings["crash"]) std::abort();
  }
}

void launches(const Model& model) {
  const int count = settings["launches"];
  for (int frame = 0; frame < settings["frames"]; ++frame) {
    for (int i = 0; i < count; ++i) bystander<<<1, 32, 0, model.stream>>>(0);  // launches
    model.infer(0);
  }
}

void in_flight(const Model& model) {
  const int depth = settings["depth"];
  cudaEvent_t done[8];
  for (cudaEvent_t& event : done) cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
  for (int frame = 0; frame < settings["frames"]; ++frame) {
    network<<<1, kThreads, 0, model.stream>>>(settings["gpu"]);
    cudaEventRecord(done[frame % depth], model.stream);
    cudaEventSynchronize(done[(frame + 1) % depth]);
  }
}

void decoded(const Model& model) {
  FrameQueue queue;
  const int decode = settings["decode"];
  const int frames = settings["frames"];
  const int gpu = settings["gpu"];
  std::thread decoder([&] {
    for (int frame = 0; frame < frames; ++frame) {
      prepare(decode);
      queue.put();
    }
    queue.close();
  });
  while (queue.take()) model.infer(gpu);
  decoder.join();
}

void never_waits(const Model& model) {
  for (int frame = 0; frame < settings["frames"]; ++frame) {
    network<<<1, kThreads, 0, model.stream>>>(settings["gpu"]);
    cudaMemcpyAsync(model.pinned, model.on_gpu, 8192, cudaMemcpyDeviceToHost, model.stream);
  }
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, void (*)(const Model&)> shapes = {{"plain", plain},
                                                                {"launches", launches},
                                                                {"in-flight", in_flight},
                                                                {"decoded", decoded},
                                                                {"never-waits", never_waits}};
  for (int i = 2; i < argc; ++i) {
    const std::string word = argv[i];
    settings.at(word.substr(0, word.find('='))) = std::stoi(word.substr(word.find('=') + 1));
  }
  shapes.at(argc > 1 ? argv[1] : "plain")(Model());
}
