#pragma once

#include "options.hpp"

/// Prepares the image as the config in `options.like` says, and prints what was made. Throws if it cannot.
void prepare_like_model(const Options& options);
