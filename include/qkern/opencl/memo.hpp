#pragma once

#include <qkern/core/status.hpp>

#include <map>
#include <mutex>

namespace qkern::inline QKERN_ISA::detail::ocl {

/// Values that are each computed once, however many threads ask. An error is not kept, since it may not recur.
template <class Key, class Value>
class Memo {
 public:
  /// `compute()` gives a `Result<Value>`, and must not use this memo.
  template <class Compute>
  Result<Value> get(const Key& key, const Compute& compute) {
    const std::scoped_lock lock(mutex_);
    if (const auto found = values_.find(key); found != values_.end()) return found->second;
    Result<Value> computed = compute();
    if (computed.ok()) values_.emplace(key, *computed);
    return computed;
  }

 private:
  std::mutex mutex_;
  std::map<Key, Value> values_;
};

}  // namespace qkern::inline QKERN_ISA::detail::ocl
