// Sets the ordering rules against every interleaving of small random scripts. The machine here
// shares no code with them: it has queues, and tries each thing that could happen next.

#include <gtest/gtest.h>

#include <set>

#include "base/format.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "commands/scenario/predict.hpp"
#include "commands/scenario/reading.hpp"
#include "support/slow_build.hpp"

namespace jx {
namespace {

using Pairs = std::set<std::pair<int, int>>;

enum StreamId { Legacy, BlockingA, BlockingB, NonBlockingA, NonBlockingB, StreamCount };
enum class Act {
  Launch,
  AsyncCopy,
  BlockingCopy,
  Read,
  Write,
  Record,
  Wait,
  Sync,
  SyncEvent,
  SyncAll
};

struct Touch {
  int buffer;  ///< 0 is device memory, and the others are mapped.
  int half;    ///< 0 or 1, or 2 for both.
  bool writes;

  std::string text() const {
    return strf("b{}{}", buffer, half == 2 ? "" : half == 0 ? "[0:1]" : "[1:2]");
  }
};

struct Move {
  Act act;
  int stream = Legacy;
  int event = 0;
  std::vector<Touch> touches = {};

  bool is_enqueued() const {
    return act <= Act::BlockingCopy || act == Act::Record || act == Act::Wait;
  }
};

std::string step_text(const Move& move) {
  const std::string stream = move.stream == Legacy ? "default" : strf("s{}", move.stream);
  const std::string on = strf(R"("stream": "{}")", stream);
  const std::string first = move.touches.empty() ? "" : move.touches.front().text();
  const std::string last = move.touches.empty() ? "" : move.touches.back().text();
  const std::vector<std::string> texts = {
      strf(R"("launch": "k", "reads": "{}", "writes": "{}", {})", first, last, on),
      strf(R"("copy": "{}", "to": "{}", {})", first, last, on),
      strf(R"("copy": "{}", "to": "{}")", first, last),
      strf(R"("read": "{}")", first),
      strf(R"("write": "{}")", first),
      strf(R"("record": "e{}", {})", move.event, on),
      strf(R"("wait": "e{}", {})", move.event, on),
      strf(R"("sync": "{}")", stream),
      strf(R"("sync": "e{}")", move.event),
      R"("sync": "device")"};
  return "{" + texts[static_cast<std::size_t>(move.act)] + "}";
}

std::string script_text(const std::vector<Move>& moves) {
  std::vector<std::string> steps(moves.size());
  std::transform(moves.begin(), moves.end(), steps.begin(), step_text);
  return R"({"streams": {"s1": {}, "s2": {}, "s3": {"non_blocking": true},
                         "s4": {"non_blocking": true}},
             "events": ["e0", "e1", "e2"],
             "buffers": {"b0": {"memory": "device", "size": "8x2"},
                         "b1": {"memory": "mapped", "size": "8x2"},
                         "b2": {"memory": "mapped", "size": "8x2"}},
             "variants": {"v": {"expect": []}}, "steps": [)" +
         join(steps, ",\n") + "]}";
}

std::vector<Move> random_moves(Random& random) {
  std::vector<Move> moves;
  std::set<int> recorded;
  while (moves.size() < 9) {
    const int half = random.between(0, 2);
    const int mapped = random.between(1, 2);
    const bool downloads = random.between(0, 1) == 0;
    Move move{static_cast<Act>(std::max(0, random.between(-3, 9))),
              random.between(0, StreamCount - 1), random.between(0, 1)};
    if (move.act == Act::BlockingCopy) move.stream = Legacy;
    if (move.act == Act::Launch) {
      move.touches = {{random.between(0, 2), half, false}, {random.between(0, 2), half, true}};
    } else if (move.act <= Act::BlockingCopy) {
      move.touches = {{downloads ? 0 : mapped, half, false}, {downloads ? mapped : 0, half, true}};
    } else if (move.act <= Act::Write) {
      move.touches = {{mapped, half, move.act == Act::Write}};
    }
    if (move.act == Act::Record) recorded.insert(move.event);
    const bool awaits_event = move.act == Act::Wait || move.act == Act::SyncEvent;
    if (!awaits_event || recorded.count(move.event) != 0) moves.push_back(move);
  }
  return moves;
}

class Machine {
 public:
  explicit Machine(const std::vector<Move>& moves) : moves_(moves) { explore(0, 0); }

  /// Conflicting steps that some interleaving performs in the wrong order, counted from 1.
  Pairs races;

 private:
  static bool is_set(unsigned done, std::size_t i) { return (done >> i & 1U) != 0; }

  static bool is_blocking(int stream) { return stream == BlockingA || stream == BlockingB; }

  /// Whether move `i` has to wait for the earlier, enqueued move `k`.
  bool waits_for(std::size_t i, std::size_t k) const {
    const Move& move = moves_[i];
    const Move& earlier = moves_[k];
    if (move.act == Act::SyncAll) return true;
    if (move.act == Act::Wait || move.act == Act::SyncEvent) {
      std::size_t record = i;
      while (moves_[--record].act != Act::Record || moves_[record].event != move.event) {
      }
      if (k == record) return true;
    }
    if (!move.is_enqueued() && move.act != Act::Sync) return false;
    return earlier.stream == move.stream ||
           (move.stream == Legacy && is_blocking(earlier.stream)) ||
           (move.is_enqueued() && earlier.stream == Legacy && is_blocking(move.stream));
  }

  bool is_ready(std::size_t i, unsigned done) const {
    for (std::size_t k = 0; k < i; ++k) {
      if (!is_set(done, k) && waits_for(i, k)) return false;
    }
    return true;
  }

  void perform(std::size_t i, std::size_t issued, unsigned done) {
    for (std::size_t k = 0; k < i; ++k) {
      for (const Touch& a : moves_[i].touches) {
        for (const Touch& b : moves_[k].touches) {
          if (!is_set(done, k) && a.buffer == b.buffer && (a.writes || b.writes) &&
              a.half + b.half != 1) {
            races.emplace(k + 1, i + 1);
          }
        }
      }
    }
    explore(issued, done | 1U << i);
  }

  void explore(std::size_t issued, unsigned done) {
    if (!seen_.emplace(issued, done).second) return;
    for (std::size_t i = 0; i < issued; ++i) {
      if (!is_set(done, i) && is_ready(i, done)) perform(i, issued, done);
    }
    const bool host_is_blocked =
        issued > 0 && moves_[issued - 1].act == Act::BlockingCopy && !is_set(done, issued - 1);
    if (issued == moves_.size() || host_is_blocked) return;
    if (moves_[issued].is_enqueued()) {
      explore(issued + 1, done);
    } else if (is_ready(issued, done)) {
      perform(issued, issued + 1, done);
    }
  }

  const std::vector<Move>& moves_;
  std::set<std::pair<std::size_t, unsigned>> seen_;
};

std::vector<Prediction> predictions_for(const std::vector<Move>& moves) {
  const Script script = read_script(script_text(moves), "random");
  return predict(make_plan(script.variants[0]), traits_of(Target::Orin));
}

/// In the numbers that the steps had before those at `inserted` were put in.
Pairs predicted_races(const std::vector<Move>& moves, const std::vector<int>& inserted = {}) {
  const auto before = [&](int step) {
    return step - static_cast<int>(std::count_if(inserted.begin(), inserted.end(),
                                                 [&](int added) { return added < step; }));
  };
  Pairs pairs;
  for (const Prediction& prediction : predictions_for(moves)) {
    pairs.emplace(before(prediction.other_step.value()), before(prediction.step));
  }
  return pairs;
}

TEST(Interleavings, TheRulesFindExactlyThePairsThatCanSwap) {
  Random random(1);
  int racy = 0;
  const int kScripts = is_slow_build() ? 300 : 1500;
  for (int trial = 0; trial < kScripts; ++trial) {
    const std::vector<Move> moves = random_moves(random);
    const Pairs races = Machine(moves).races;
    ASSERT_EQ(predicted_races(moves), races) << script_text(moves);
    racy += races.empty() ? 0 : 1;
  }
  EXPECT_GT(racy, kScripts / 4);
  EXPECT_LT(racy, kScripts * 9 / 10);
}

TEST(Interleavings, AddingASyncNeverAddsARace) {
  Random random(2);
  for (int trial = 0; trial < 500; ++trial) {
    std::vector<Move> moves = random_moves(random);
    const Pairs before = predicted_races(moves);
    const int at = random.between(0, 9);
    moves.insert(moves.begin() + at,
                 {trial % 4 == 0 ? Act::SyncAll : Act::Sync, random.between(0, StreamCount - 1)});
    const Pairs after = predicted_races(moves, {at + 1});
    ASSERT_TRUE(std::includes(before.begin(), before.end(), after.begin(), after.end()))
        << script_text(moves);
  }
}

/// Does to the script what the advice says, and returns where it put steps.
std::vector<int> follow(const Prediction& advice, std::vector<Move>& moves) {
  const auto argument = [&](const char* call, std::size_t index) {
    const std::string rest = advice.fix.substr(advice.fix.find(call));
    const std::string word = trim(split(split(split(rest, '(')[1], ')')[0], ',')[index]);
    return word == "event" ? 2 : word.back() - '0';
  };
  const auto has = [&](const char* call) { return advice.fix.find(call) != std::string::npos; };
  const auto before_step = moves.begin() + advice.step - 1;
  if (has("cudaStreamWaitEvent")) {
    moves.insert(before_step, {Act::Wait, argument("cudaStreamWaitEvent", 0),
                               argument("cudaStreamWaitEvent", 1)});
  } else if (has("cudaEventSynchronize")) {
    moves.insert(before_step, {Act::SyncEvent, Legacy, argument("cudaEventSynchronize", 0)});
  } else {
    moves.insert(before_step, {Act::Sync, argument("cudaStreamSynchronize", 0)});
  }
  if (!has("cudaEventRecord")) return {advice.step};
  moves.insert(moves.begin() + *advice.other_step,
               {Act::Record, argument("cudaEventRecord", 1), 2});
  return {*advice.other_step + 1, advice.step + 1};
}

TEST(Interleavings, EachFixCuresItsRace) {
  Random random(3);
  int fixes = 0;
  for (int trial = 0; trial < 300; ++trial) {
    const std::vector<Move> moves = random_moves(random);
    for (const Prediction& advice : predictions_for(moves)) {
      std::vector<Move> fixed = moves;
      const std::vector<int> inserted = follow(advice, fixed);
      ASSERT_EQ(predicted_races(fixed, inserted).count({*advice.other_step, advice.step}), 0U)
          << advice.fix << script_text(moves);
      ++fixes;
    }
  }
  EXPECT_GT(fixes, 200);
}

}  // namespace
}  // namespace jx
