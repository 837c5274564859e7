// Choosing parameters, fixed-point requantization, and the scalar helpers.
#pragma once
