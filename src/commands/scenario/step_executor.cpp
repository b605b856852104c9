#include "commands/scenario/step_executor.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/os/clock.hpp"
#include "base/os/files.hpp"
#include "core/model/stage.hpp"
#include "core/workload/image_file.hpp"

namespace jx {
namespace {

void save_grey(const std::string& path, const std::vector<std::uint8_t>& bytes, Size2d size) {
  Image image{size, {}};
  for (std::size_t i = 0; i < size.area(); ++i) image.rgb.insert(image.rgb.end(), 3, bytes[i]);
  write_output(path, encode_png(image));
}

Size2d size_of(const Plan& plan, const Region& region) {
  return {plan.planes[region.plane].size.width, region.rows};
}

}  // namespace

void map_json(Json& json, OpSpan& span) {
  json.field("op", span.op);
  json.field("span", span.span);
}

void map_json(Json& json, StepReply& reply) {
  json.field("call", reply.call);
  json.field("error", reply.error);
  json.field("wrong_data", reply.wrong_data);
  json.field("spans", reply.spans);
  json.field("notes", reply.notes);
}

StepExecutor::StepExecutor(ProcessSetup setup, OpenScriptDevice open, std::string picture_stem)
    : setup_(std::move(setup)), open_(std::move(open)), picture_stem_(std::move(picture_stem)) {}

StepReply StepExecutor::execute(int command) {
  StepReply reply;
  try {
    if (command == kBeginCommand) {
      begin();
      reply.notes = device_->notes();
    } else if (command == kFinishCommand) {
      reply.spans = device_->finish();
    } else {
      const auto index = static_cast<std::size_t>(command);
      threads_.at(setup_.plan.ops[index].step->thread).run([&] { perform(index, reply); });
    }
  } catch (const std::exception& error) {
    reply.error = error.what();
  }
  return reply;
}

void StepExecutor::begin() {
  const Plan& plan = setup_.plan;
  if (!device_) {
    device_ = open_(setup_);
    for (std::size_t i = 0; i < plan.variant->threads.size(); ++i) {
      const std::size_t context = plan.variant->threads[i].context;
      if (plan.variant->process_of(context) != setup_.process) continue;
      threads_[i].run([&] { device_->enter(context); });
    }
    for (const Op& op : plan.ops) {
      if (op.step->verb != Verb::Read) continue;
      read_.resize(std::max(read_.size(), size_of(plan, op.reads.front()).area()));
    }
    right_ = read_;
  }
  content_.emplace(plan);
  for (std::size_t i = 0; i < plan.planes.size(); ++i) {
    if (setup_.pageable[i] == nullptr) continue;
    content_->paint({i, 0, plan.planes[i].size.height}, setup_.pageable[i]);
  }
  device_->begin();
}

void StepExecutor::perform(std::size_t index, StepReply& reply) {
  const Op& op = setup_.plan.ops[index];
  const Step& step = *op.step;
  const std::uint8_t stamp = content_->advance_through(index);
  reply.call.start_us = now_us();
  if (step.verb == Verb::Read) {
    const Region& region = op.reads.front();
    std::copy_n(address_of(region), size_of(setup_.plan, region).area(), read_.begin());
  } else if (step.verb == Verb::Write) {
    content_->paint(*op.target, address_of(*op.target));
  } else if (step.verb == Verb::Sleep) {
    sleep_until_us(reply.call.start_us + step.duration_us);
  } else if (step.verb != Verb::Time || step.stream) {
    device_->perform(index, stamp);
  }
  reply.call.end_us = now_us();
  if (step.verb == Verb::Read) reply.wrong_data = verify(op.reads.front());
}

std::uint8_t* StepExecutor::address_of(const Region& region) const {
  const Size2d before{setup_.plan.planes[region.plane].size.width, region.first_row};
  return device_->host_address(region.plane) + before.area();
}

std::optional<std::string> StepExecutor::verify(const Region& region) {
  const Size2d size = size_of(setup_.plan, region);
  std::copy_n(read_.begin(), size.area(), right_.begin());
  content_->paint(region, right_.data());
  int wrong_rows = 0;
  for (std::ptrdiff_t row = 0; row < size.height; ++row) {
    const auto start = read_.begin() + row * size.width;
    if (!std::equal(start, start + size.width, right_.begin() + row * size.width)) ++wrong_rows;
  }
  if (wrong_rows == 0) return std::nullopt;
  if (!picture_stem_.empty()) {
    save_grey(picture_stem_ + "-torn.png", read_, size);
    save_grey(picture_stem_ + "-right.png", right_, size);
    picture_stem_.clear();
  }
  return strf("{} of {} rows wrong", wrong_rows, size.height);
}

}  // namespace jx
