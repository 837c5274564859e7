#pragma once

#include <qkern/core/abi.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

namespace qkern {

/// Why a call was refused.
enum class StatusCode : std::uint8_t {
  Ok,               ///< It was not.
  InvalidArgument,  ///< An argument is wrong, and the message names it.
  Unavailable,      ///< This build or this machine cannot do what was asked.
};

/// The outcome of a call. It holds its own message, and never allocates.
class [[nodiscard]] Status {
 public:
  /// Success. The rest of the message stays unwritten, to keep a call cheap.
  QKERN_ISA_TAG Status() noexcept { message_[0] = '\0'; }

  /// A refusal. A message of over 253 characters is cut.
  QKERN_ISA_TAG Status(StatusCode code, std::string_view message) noexcept : code_(code) {
    message_[message.copy(message_.data(), message_.size() - 1)] = '\0';
  }

  /// Whether the call succeeded. If not, it wrote nothing.
  [[nodiscard]] bool ok() const noexcept { return code_ == StatusCode::Ok; }
  /// The kind of refusal.
  [[nodiscard]] StatusCode code() const noexcept { return code_; }
  /// One line that names the cause, or "" on success. It lives as long as this object.
  [[nodiscard]] const char* message() const noexcept { return message_.data(); }

 private:
  StatusCode code_ = StatusCode::Ok;
  std::array<char, 254> message_;
};

/// A value, or the `Status` that says why there is none.
template <class T>
class [[nodiscard]] Result {
 public:
  /// Success.
  QKERN_ISA_TAG Result(T value) noexcept : value_(std::move(value)) {}
  /// A refusal.
  QKERN_ISA_TAG Result(const Status& status) noexcept : status_(status) {}

  /// Assigning makes the value anew. Some values, such as an `Eigen::Map`, would otherwise write to what they borrow.
  QKERN_ISA_TAG Result& operator=(Result other) noexcept {
    value_.reset();
    if (other.value_) value_.emplace(*std::move(other.value_));
    status_ = other.status_;
    return *this;
  }
  Result(const Result&) = default;
  Result(Result&&) = default;  // NOLINT(performance-noexcept-move-constructor): it is if the value's is.

  /// Whether there is a value.
  [[nodiscard]] bool ok() const noexcept { return value_.has_value(); }
  /// Why there is no value.
  [[nodiscard]] const Status& status() const noexcept { return status_; }

  // NOLINTBEGIN(bugprone-unchecked-optional-access): the caller checks, as with std::optional.
  /// The value. Requires `ok()`.
  [[nodiscard]] const T& operator*() const& noexcept { return *value_; }
  [[nodiscard]] T& operator*() & noexcept { return *value_; }
  QKERN_ISA_TAG [[nodiscard]] T operator*() && noexcept { return *std::move(value_); }
  [[nodiscard]] const T* operator->() const noexcept { return &*value_; }
  [[nodiscard]] T* operator->() noexcept { return &*value_; }
  // NOLINTEND(bugprone-unchecked-optional-access)

 private:
  std::optional<T> value_;
  Status status_;
};

}  // namespace qkern
