#include "core/workload/scene.hpp"

#include <algorithm>
#include <cmath>

#include "base/random.hpp"
#include "core/workload/palette.hpp"

namespace jx {
namespace {

enum Label {
  Road = 0,
  Pavement = 1,
  Building = 2,
  Wall = 3,
  Fence = 4,
  Pole = 5,
  Light = 6,
  Sign = 7,
  Tree = 8,
  Grass = 9,
  Sky = 10,
  Person = 11,
  Car = 13,
  Truck = 14,
};

constexpr double kHorizon = 0.48;

/// Paints labels, in coordinates that run from 0 to 1 each way.
class Canvas {
 public:
  Canvas(Size2d size, int classes) : size_(size), classes_(classes), labels_(size.area()) {}

  /// `half_width` takes how far down the shape a row is, from 0 to 1.
  template <class HalfWidth>
  void shape(Label label, double centre, double top, double bottom, HalfWidth half_width) {
    for (int y = pixel(top, size_.height); y < pixel(bottom, size_.height); ++y) {
      const double down = std::clamp(((y + 0.5) / size_.height - top) / (bottom - top), 0.0, 1.0);
      const auto row = labels_.begin() + static_cast<std::ptrdiff_t>(y) * size_.width;
      std::fill(row + pixel(centre - half_width(down), size_.width),
                row + pixel(centre + half_width(down), size_.width),
                static_cast<std::uint8_t>(label % classes_));
    }
  }

  void box(Label label, double centre, double top, double bottom, double width) {
    shape(label, centre, top, bottom, [&](double /*down*/) { return width / 2; });
  }

  void oval(Label label, double centre, double top, double bottom, double width) {
    shape(label, centre, top, bottom,
          [&](double down) { return width * std::sqrt(down * (1 - down)); });
  }

  const Mask& labels() const { return labels_; }

 private:
  static int pixel(double share, int length) {
    return static_cast<int>(std::lround(std::clamp(share, 0.0, 1.0) * length));
  }

  Size2d size_;
  int classes_;
  Mask labels_;
};

void paint_background(Canvas& canvas, Random& random) {
  canvas.box(Sky, 0.5, 0, kHorizon, 1);
  for (int i = 0; i < 14; ++i) {
    const double centre = (i + 0.5) / 14;
    const double height = 0.08 + std::abs(centre - 0.5) * random.uniform(0.45, 0.9);
    canvas.box(Building, centre, kHorizon - height, kHorizon, 0.08);
  }
  canvas.box(Grass, 0.5, kHorizon, 1, 1);
  canvas.box(Wall, 0.1, kHorizon - 0.03, kHorizon + 0.04, 0.2);
  canvas.box(Fence, 0.88, kHorizon - 0.03, kHorizon + 0.04, 0.24);
  canvas.shape(Pavement, 0.5, kHorizon, 1, [](double down) { return 0.06 + 1.3 * down; });
  canvas.shape(Road, 0.5, kHorizon, 1, [](double down) { return 0.03 + 0.75 * down; });
}

/// What stands beside and on the road at one distance. `near` is 0 at the horizon.
void paint_street_furniture(Canvas& canvas, Random& random, double near, double side) {
  const double ground = kHorizon + near * (1 - kHorizon);
  const double kerb = 0.5 + side * (0.04 + 0.85 * near);
  const double tree = kerb + side * near * 0.5;
  canvas.box(Tree, tree, ground - 0.6 * near, ground, 0.03 * near);
  canvas.oval(Tree, tree, ground - 1.3 * near, ground - 0.4 * near, 0.35 * near);
  canvas.box(Pole, kerb, ground - near, ground, 0.025 * near);
  canvas.oval(random.between(0, 1) == 0 ? Sign : Light, kerb, ground - 1.1 * near,
              ground - 0.92 * near, 0.08 * near);
  const double walker = kerb + side * near * random.uniform(0.08, 0.25);
  canvas.oval(Person, walker, ground - 0.45 * near, ground, 0.07 * near);
  canvas.oval(Person, walker, ground - 0.53 * near, ground - 0.43 * near, 0.04 * near);
  const double vehicle_x = 0.5 + side * near * random.uniform(0.25, 0.5);
  const Label vehicle = random.between(0, 3) == 0 ? Truck : Car;
  canvas.box(vehicle, vehicle_x, ground - 0.22 * near, ground, 0.3 * near);
  canvas.oval(vehicle, vehicle_x, ground - 0.38 * near, ground - 0.05 * near, 0.26 * near);
}

}  // namespace

Image street_scene(Size2d size, int classes) {
  Random random(1);
  Canvas canvas(size, classes);
  paint_background(canvas, random);
  double side = 1;
  for (const double near : {0.05, 0.07, 0.1, 0.14, 0.19, 0.26, 0.35, 0.46}) {
    paint_street_furniture(canvas, random, near, side);
    side = -side;
  }
  Image image = coloured(canvas.labels(), size);
  std::uint64_t noise = 0;
  for (std::size_t i = 0; i < image.rgb.size(); ++i, noise >>= 4U) {
    if (i % 16 == 0) noise = random.next();
    const int noisy = image.rgb[i] + static_cast<int>(noise & 15U) - 8;
    image.rgb[i] = static_cast<std::uint8_t>(std::clamp(noisy, 0, 255));
  }
  return image;
}

}  // namespace jx
