// kernels.cpp and plans.cpp are each compiled twice, with different -m flags. BUILD names the namespace of each copy.
#pragma once

#include <qkern/qkern.hpp>

#include <initializer_list>

using Reals = qkern::View<qkern::DataType::Float32>;

/// The first refusal, or success. It is static, so that the two builds do not share it.
static inline qkern::Status first_refusal(std::initializer_list<qkern::Status> statuses) {
  for (const qkern::Status& status : statuses) {
    if (!status.ok()) return status;
  }
  return {};
}
