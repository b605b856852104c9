#include "commands/scenario/plan.hpp"

#include <set>

#include "base/format.hpp"

namespace jx {
namespace {

std::string place_of(const Step& step) {
  return strf("step {} ({})", step.number, step.place);
}

/// Writes out the repeats.
class Unroller {
 public:
  explicit Unroller(Plan& plan) : plan_(plan) {
    for (const BufferDeclaration& buffer : plan.variant->buffers) {
      first_plane_.push_back(plan.planes.size());
      for (int i = 0; i < buffer.slots * buffer.planes(); ++i) {
        const int number = i % buffer.planes();
        plan.planes.push_back({&buffer, number, buffer.plane_size(number), false});
      }
    }
  }

  /// `around` has the iteration and the timer that these steps are in.
  void add(const std::vector<Step>& steps, const Op& around) {
    for (const Step& step : steps) {
      Op op = around;
      op.step = &step;
      naming(place_of(step), [&] { check_step(step, *plan_.variant); });
      if (step.verb == Verb::Repeat) {
        for (op.iteration = 0; *op.iteration < step.times; ++*op.iteration) {
          count(step);  // an empty body would otherwise let nested repeats run on unchecked
          add(step.body, op);
        }
      } else if (step.verb == Verb::Time) {
        add_timer(op);
      } else {
        for (const Operand& input : step.reads) op.reads.push_back(region(input, op));
        if (step.target) op.target = region(*step.target, op);
        push(op);
      }
    }
  }

 private:
  void add_timer(Op op) {
    const std::size_t start = plan_.ops.size();
    push(op);
    Op inside = op;
    if (!op.step->stream) inside.cpu_timer = start;
    add(op.step->body, inside);
    op.ends_timer = start;
    push(op);
  }

  Region region(const Operand& operand, const Op& op) {
    const BufferDeclaration& buffer = plan_.variant->buffers[operand.buffer];
    const int counter = operand.follows_counter ? *op.iteration : 0;
    const int slot = (counter + operand.slot + buffer.slots) % buffer.slots;
    bytes_touched_ += Size2d{buffer.size.width, operand.rows}.area();
    return {first_plane_[operand.buffer] +
                static_cast<std::size_t>(slot * buffer.planes() + operand.plane),
            operand.first_row, operand.rows};
  }

  void push(const Op& op) {
    plan_.ops.push_back(op);
    plan_.scripted_us += op.step->duration_us;
    count(*op.step);
  }

  void count(const Step& step) {
    const auto refuse = [&](const std::string& what) {
      throw InputError(strf("{}: with its repeats, the variant {}", place_of(step), what));
    };
    if (++steps_ > limits::kSteps) refuse(strf("has over {} steps", limits::kSteps));
    if (plan_.scripted_us > limits::kTotalUs) {
      refuse("runs kernels and sleeps for over " + format_duration(limits::kTotalUs));
    }
    if (bytes_touched_ > limits::kBytesTouched) {
      refuse("reads and writes over " + format_bytes(limits::kBytesTouched));
    }
  }

  Plan& plan_;
  std::vector<std::size_t> first_plane_;
  std::size_t steps_ = 0;
  std::uint64_t bytes_touched_ = 0;
};

/// Follows each buffer through allocate, free, acquire and release.
class Lifetimes {
 public:
  explicit Lifetimes(Plan& plan) : plan_(plan), states_(plan.planes.size(), State::Initial) {
    std::vector<bool> managed_by_steps(plan.planes.size());
    for (const Op& op : plan.ops) {
      const Verb verb = op.step->verb;
      if ((verb != Verb::Allocate && verb != Verb::Free) || managed_by_steps[op.target->plane]) {
        continue;
      }
      managed_by_steps[op.target->plane] = true;
      plan.planes[op.target->plane].allocated_by_a_step = verb == Verb::Allocate;
    }
  }

  void follow(const Op& op) {
    const Verb verb = op.step->verb;
    for (const Region& input : op.reads) use(input.plane);
    if (!op.target) return;
    const std::size_t plane = op.target->plane;
    State& state = state_of(plane);
    if (verb == Verb::Acquire || verb == Verb::Allocate) {
      if (verb == Verb::Acquire && state == State::Live) {
        fail(plane, "is already held, so this wait for it can never end; release it first");
      }
      if (verb == Verb::Allocate && is_live(plane)) fail(plane, "is already allocated");
      state = State::Live;
      return;
    }
    if (verb == Verb::Release && state == State::Gone) fail(plane, "is already released");
    use(plane);
    if (verb == Verb::Release || verb == Verb::Free) state = State::Gone;
  }

 private:
  enum class State { Initial, Live, Gone };

  /// A frame's planes come and go together.
  State& state_of(std::size_t plane) {
    return states_[plane - static_cast<std::size_t>(plan_.planes[plane].number)];
  }

  bool is_live(std::size_t index) {
    const Plane& plane = plan_.planes[index];
    return state_of(index) == State::Live ||
           (state_of(index) == State::Initial && plane.buffer->source == Source::None &&
            !plane.allocated_by_a_step);
  }

  void use(std::size_t plane) {
    if (is_live(plane)) return;
    const Source source = plan_.planes[plane].buffer->source;
    if (state_of(plane) == State::Initial) {
      fail(plane, source == Source::None ? "is used before it is allocated"
                                         : "is used before it is acquired");
    }
    // Only a camera's frame still exists after its release, so only that race can be run.
    if (source == Source::None) fail(plane, "is used after it is freed");
    if (source == Source::Egl) fail(plane, "is used after its release, which EGL leaves undefined");
  }

  [[noreturn]] void fail(std::size_t plane, const char* cause) const {
    throw InputError(strf("'{}' {}", plan_.planes[plane].buffer->name, cause));
  }

  const Plan& plan_;
  std::vector<State> states_;
};

/// A loop may wait for an event on its first pass before recording it, which CUDA lets through.
void require_waits_can_be_met(const Plan& plan) {
  std::set<std::size_t> recorded;
  std::map<int, const Step*> unmet;
  for (const Op& op : plan.ops) {
    const Step& step = *op.step;
    if (!step.event) continue;
    if (step.verb == Verb::Record) recorded.insert(*step.event);
    if (recorded.count(*step.event) == 0) {
      unmet[step.number] = &step;
    } else {
      unmet.erase(step.number);
    }
  }
  if (unmet.empty()) return;
  const Step& step = *unmet.begin()->second;
  throw InputError(strf("{}: this wait can never be met, since no step before it records '{}'",
                        place_of(step), plan.variant->events[*step.event].name));
}

}  // namespace

std::size_t Plan::stream_context(const Step& step) const {
  return step.stream > kPerThreadStream ? variant->streams[*step.stream].context
                                        : thread_of(step).context;
}

Plan make_plan(const Variant& variant) {
  Plan plan;
  plan.variant = &variant;
  Unroller(plan).add(variant.steps, {});
  if (plan.ops.empty()) throw InputError("it has no steps");
  Lifetimes lifetimes(plan);
  int faults = 0;
  for (const Op& op : plan.ops) {
    naming(place_of(*op.step), [&] {
      lifetimes.follow(op);
      if (op.step->faults && ++faults > 1) throw InputError("only one launch may fault, and once");
    });
  }
  require_waits_can_be_met(plan);
  return plan;
}

}  // namespace jx
