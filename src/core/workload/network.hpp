#pragma once

#include <vector>

#include "core/workload/shape.hpp"

namespace jx {

// The network that stands in for the user's model has two branches. The context branch pools the
// frame to a fixed grid and runs 3x3 convolutions on it; their width and number set the time.
// The detail branch pools the frame to the logits' grid. The head scores each class by how near a
// cell is to that class's colour, plus a little from the context branch.

constexpr Size2d kContextGrid{128, 64};
constexpr int kChannelStep = 8;
constexpr int kMaxChannels = 1024;

/// Launches block once the stream's queue is full, which would move the wait out of the copy.
constexpr int kMaxLaunches = 100;
constexpr int kLaunchesBesideLayers = 4;
constexpr int kMaxLayers = kMaxLaunches - kLaunchesBesideLayers;

struct NetworkSize {
  int channels = kChannelStep;
  int layers = 0;
};

/// The weights are seeded, and laid out as src/gpu/kernels/network.cuh reads them.
struct NetworkWeights {
  std::vector<float> stem;
  std::vector<float> body;  ///< Shared by every layer, which keeps a Nano's memory free.
  std::vector<float> head;
};

NetworkWeights make_weights(int channels, int classes);

/// Counts the weights and the context branch's two feature maps.
std::size_t network_bytes(int channels);

}  // namespace jx
