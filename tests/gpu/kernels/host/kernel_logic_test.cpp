#include "support/kernels_on_host.hpp"
// The kernels must follow.

#include <gtest/gtest.h>

#include "core/workload/pattern.hpp"
#include "core/workload/reference.hpp"
#include "core/workload/run_length.hpp"
#include "gpu/kernels/bytes.cuh"
#include "gpu/kernels/postprocess.cuh"
#include "gpu/kernels/pruned.cuh"
#include "gpu/kernels/run_length.cuh"
#include "support/hard_logits.hpp"

namespace jx {
namespace {

constexpr std::uint8_t kPoison = 0xee;

Upsampling job_of(const HardCase& given) {
  const Logits& logits = given.logits;
  return make_upsampling(logits.values.data(), {logits.grid.width, logits.grid.height},
                         logits.classes, {given.frame.width, given.frame.height});
}

/// Also checks that nothing is written past the end.
template <class Label, class Launch>
Mask labels_from(Size2d frame, Launch launch) {
  std::vector<Label> labels(frame.area() + 32, kPoison);
  launch(labels.data());
  EXPECT_EQ(std::count(labels.end() - 32, labels.end(), kPoison), 32);
  return {labels.begin(), labels.end() - 32};
}

template <class Label>
Mask pruned_mask(const HardCase& given) {
  const Upsampling job = job_of(given);
  return labels_from<Label>(given.frame, [&](Label* labels) {
    run_blocks(tiles_of(job).width, tiles_of(job).height, [&] {
      can_keep_logits(job) ? upsample_argmax_pruned<KeepsLogits>(job, labels)
                           : upsample_argmax_pruned<ReloadsLogits>(job, labels);
    });
  });
}

TEST(KernelLogic, OnePointOfAnotherClassIsFoundAnywhereInATile) {
  const Size2d grid{19, 6};
  for (std::size_t point = 0; point <= grid.area(); ++point) {
    HardCase given{{grid, 3, std::vector<float>(3 * grid.area())}, {144, 41}};
    std::fill_n(&given.logits.values[grid.area()], grid.area(), 1.0F);
    if (point < grid.area()) given.logits.values[2 * grid.area() + point] = 9;
    ASSERT_EQ(pruned_mask<unsigned char>(given), reference_mask(given.logits, given.frame))
        << point;
  }
}

TEST(KernelLogic, PruningChangesNoPixel) {
  int pruned = 0;
  int kept = 0;
  for (int trial = 0; trial < 400; ++trial) {
    const HardCase given = hard_case(trial, 12000);
    if (!is_worth_pruning(job_of(given))) continue;
    ++pruned;
    kept += can_keep_logits(job_of(given)) ? 1 : 0;
    const Mask mask =
        trial % 7 == 0 ? pruned_mask<long long>(given) : pruned_mask<unsigned char>(given);
    ASSERT_EQ(differing_pixels(mask, reference_mask(given.logits, given.frame)), 0U) << trial;
  }
  EXPECT_GT(kept, 100);
  EXPECT_GT(pruned - kept, 60);
}

TEST(KernelLogic, NoTileHasMoreCellsOrWiderOnesThanThereIsRoomFor) {
  Random random(1);
  for (int trial = 0; trial < 600; ++trial) {
    const int cells = random.between(2, 1800);
    // Cells that are very nearly a whole number of pixels wide are the hard ones.
    const int pixels = random.between(4, 9) * (cells - 1) + random.between(0, 2);
    const Axis axis = make_axis(cells, pixels);
    if (axis.pixels_per_cell < kSmallestPrunedCell) continue;
    for (unsigned index = 0; static_cast<int>(index) * kTileWidth < pixels; ++index) {
      const TileSide side = tile_side(index, kTileWidth, axis);
      ASSERT_LE(side.cells, axis.pixels_per_cell < kSmallestKeptCell
                                ? ReloadsLogits::Columns::kMostCells
                                : KeepsLogits::Columns::kMostCells);
      ReloadsLogits::Columns table{};
      for (int pixel = 0; pixel < kTileWidth; ++pixel) table.enter(pixel, side, axis);
      for (int cell = 0; cell < side.cells; ++cell) {
        const int width = table.start_of_cell[cell + 1] - table.start_of_cell[cell];
        ASSERT_TRUE(width >= 1 && width <= widest_cell(axis)) << cells << " " << pixels;
      }
    }
  }
}

TEST(KernelLogic, ThePlainAndSeparateKernelsGiveTheReference) {
  for (int trial = 0; trial < 40; ++trial) {
    const HardCase given = hard_case(trial, 1500);
    const Upsampling job = job_of(given);
    const std::size_t pixels = given.frame.area();
    const Mask reference = reference_mask(given.logits, given.frame);
    const auto fused = [&](unsigned char* mask) {
      run_threads((pixels + 3) / 4, [&] { upsample_argmax(job, mask); });
    };
    ASSERT_EQ(labels_from<unsigned char>(given.frame, fused), reference) << trial;

    std::vector<float> planes(pixels * static_cast<std::size_t>(job.classes));
    const auto separate = [&](long long* mask) {
      run_threads(pixels, [&] { upsample(job, planes.data()); });
      run_threads(pixels, [&] {
        argmax(planes.data(), job.classes, {job.x.pixels, job.y.pixels}, mask);
      });
    };
    ASSERT_EQ(labels_from<long long>(given.frame, separate), reference) << trial;
  }
}

TEST(KernelLogic, RunsAreCodedAsTheLayoutSaysOrNotAtAll) {
  Random random(2);
  int uncoded = 0;
  for (int trial = 0; trial < 100; ++trial) {
    const int pixels = trial < 8 ? 1 << (2 * trial) : random.between(1, 20000);
    const int mean_run = trial % 2 == 0 ? random.between(1, 3) : random.between(4, 600);
    Mask mask = streaky_mask(static_cast<std::size_t>(pixels), mean_run, random);
    const Mask expected = coded_plainly(mask);
    Mask coded(CodedMask::capacity(mask.size()));
    mask.resize(coded.size() - kRunHeaderBytes, kPoison);
    std::vector<int> counts(kMaxRunBlocks, -1);
    const RunLengthJob job =
        make_run_length_job(mask.data(), pixels, counts.data(), coded.data(), random.between(1, 5));
    run_blocks(job.blocks, 1, [&] { count_runs(job); });
    run_blocks(job.blocks, 1, [&] { write_runs(job); });
    const CodedMask view(coded.data(), static_cast<std::size_t>(pixels));
    uncoded += view.runs() == 0 ? 1 : 0;
    ASSERT_TRUE(Mask(coded.data(), coded.data() + view.bytes()) == expected) << trial;
  }
  EXPECT_GT(uncoded, 10);
  EXPECT_LT(uncoded, 50);
}

TEST(KernelLogic, BothSidesAgreeOnThePatternAndNoticeAnyWrongByte) {
  for (const std::size_t size : {4U, 5U, 16U, 63U, 64U, 4099U}) {
    const auto bytes = static_cast<long long>(size);
    Mask filled(size + 1, kPoison);
    Mask copied = filled;
    Mask written = filled;
    run_threads(size / 16 + 1, [&] { fill_pattern(filled.data(), bytes, 7, kPatternStep); });
    run_threads(size / 16 + 1, [&] { copy_bytes(filled.data(), copied.data(), bytes); });
    write_pattern(written.data(), size, 7);
    ASSERT_EQ(copied, written);
    EXPECT_EQ(filled.back(), kPoison);
    for (const std::size_t at : {size, std::size_t{0}, size / 2, size - 1}) {
      Mask changed = written;
      ++changed[at];
      int differs = 0;
      run_threads(size / 16 + 1,
                  [&] { check_pattern(changed.data(), bytes, 7, kPatternStep, &differs); });
      EXPECT_EQ(differs == 0, at == size);
      EXPECT_EQ(holds_pattern(changed.data(), size, 7), at == size);
    }
    EXPECT_FALSE(holds_pattern(written.data(), size, 8));
  }
}

}  // namespace
}  // namespace jx
