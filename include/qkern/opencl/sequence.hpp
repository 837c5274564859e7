// Operations as a list of kernels, whose results stay on the device until the last.
#pragma once

#include <qkern/opencl/gatekeeper.hpp>
#include <qkern/opencl/transfer.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>
#include <mutex>
#include <span>
#include <utility>
#include <variant>
#include <vector>

namespace qkern::inline QKERN_ISA::detail::ocl {

/// The two ends of a run, each in the host's memory or in the device's.
using Origin = std::variant<AnyConstView, opencl::BufferView>;
using Destination = std::variant<AnyView, opencl::BufferView>;

/// Threads take turns to enqueue all of it. The queue is in order, so they can share its buffers.
class Sequence final : public Prepared {
 public:
  explicit Sequence(std::shared_ptr<Gatekeeper> gatekeeper)
      : gatekeeper_(std::move(gatekeeper)), runtime_(gatekeeper_->runtime()) {}

  /// Builds the kernels, and allocates what lies between them. It borrows the operations, which have no obstacle.
  Status prepare(std::span<const Operation> operations, bool fuses) {
    std::array<std::size_t, 2> sizes{};
    while (!operations.empty()) {
      const auto fused = operations.first(fuses ? fused_count(operations) : 1);
      operations = operations.subspan(fused.size());
      const TensorInfo out = dense(*fused.back().out);
      const Result<Launch> launch = gatekeeper_->launch(fused, dense(*fused.front().in), out);
      if (!launch.ok()) return launch.status();
      std::size_t& size = sizes[kernels_.size() % 2];
      if (!operations.empty()) size = std::max(size, storage_bytes(out));
      kernels_.push_back({fused, *launch});
    }
    for (std::size_t i = 0; i < sizes.size() && i + 1 < kernels_.size(); ++i) {
      if (const Status status = runtime_.allocate(between_[i], sizes[i]); !status.ok()) return status;
    }
    return {};
  }

  /// How many operations each kernel does.
  [[nodiscard]] std::vector<std::size_t> lengths() const {
    std::vector<std::size_t> result;
    for (const Kernel& kernel : kernels_) result.push_back(kernel.operations.size());
    return result;
  }

  Status run(const AnyConstView& in, const AnyView& out) const noexcept override {
    return without_exceptions([&] { return run_between(in, out); });
  }

  /// It waits only for the copies that the host's side needs.
  Status run_between(const Origin& in, const Destination& out) const {
    const std::scoped_lock lock(mutex_);
    const Result<opencl::BufferView> first = on_device(in, staged_in_);
    if (!first.ok()) return first.status();
    const Result<opencl::BufferView> last = on_device(out, staged_out_);
    if (!last.ok()) return last.status();

    const auto* host_in = std::get_if<AnyConstView>(&in);
    const auto* host_out = std::get_if<AnyView>(&out);
    Status status = host_in != nullptr ? upload(runtime_, *host_in, staged_in_) : Status();
    if (status.ok()) status = enqueue_all(*first, *last);
    if (status.ok() && host_out != nullptr) status = download(runtime_, staged_out_, *host_out);
    if (const auto* kept = descriptor_of<KeptLayerNorm>(kernels_.back().operations.back()); kept && status.ok()) {
      status = kernels_.back().launch.read_statistics(runtime_.queue(), kept->mean, kept->inverse_stddev);
    }
    return status;
  }

 private:
  struct Kernel {
    std::span<const Operation> operations;
    Launch launch;  // For dense tensors.
  };

  /// Operations that the device can do one by one may still have an obstacle together, such as the size of their
  /// tables.
  [[nodiscard]] std::size_t fused_count(std::span<const Operation> operations) const {
    std::size_t count = fusible_count(operations);
    for (; count > 1; --count) {
      const Obstacle obstacle = gatekeeper_->obstacle(operations.first(count));
      if (!obstacle.ok() || *obstacle == nullptr) break;  // Making the launch reports an error.
    }
    return count;
  }

  /// The caller's buffer, or else `staging`, which is allocated when a host view first needs it.
  template <class HostView>
  Result<opencl::BufferView> on_device(const std::variant<HostView, opencl::BufferView>& end,
                                       cl::Buffer& staging) const {
    if (const auto* given = std::get_if<opencl::BufferView>(&end)) return *given;
    const TensorInfo info = dense(std::get<HostView>(end).info());
    if (const Status status = runtime_.allocate(staging, storage_bytes(info)); !status.ok()) return status;
    return opencl::BufferView{staging, info};
  }

  Status enqueue_all(opencl::BufferView from, const opencl::BufferView& last) const {
    for (std::size_t i = 0; i < kernels_.size(); ++i) {
      Kernel& kernel = kernels_[i];
      const opencl::BufferView to =
          i + 1 == kernels_.size() ? last : opencl::BufferView{between_[i % 2], *kernel.operations.back().out};
      if (const Status status = enqueue(kernel, from, to); !status.ok()) return status;
      from = to;
    }
    return {};
  }

  Status enqueue(Kernel& kernel, const opencl::BufferView& from, const opencl::BufferView& to) const {
    if (is_dense(from.info) && is_dense(to.info)) return enqueue(kernel.launch, from, to);
    Result<Launch> strided = gatekeeper_->launch(kernel.operations, from.info, to.info);
    return strided.ok() ? enqueue(*strided, from, to) : strided.status();
  }

  Status enqueue(Launch& launch, const opencl::BufferView& from, const opencl::BufferView& to) const {
    if (launch.empty()) return {};
    const Status status = launch.enqueue(runtime_.queue(), from, to);
    if (status.ok()) runtime_.count(&opencl::Counters::kernels_run);
    return status;
  }

  std::shared_ptr<Gatekeeper> gatekeeper_;
  Runtime& runtime_;                   // The gatekeeper's.
  std::array<cl::Buffer, 2> between_;  // Results alternate between these.
  mutable std::mutex mutex_;           // Guards what follows.
  mutable std::vector<Kernel> kernels_;
  mutable cl::Buffer staged_in_;
  mutable cl::Buffer staged_out_;
};

}  // namespace qkern::inline QKERN_ISA::detail::ocl
