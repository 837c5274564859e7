// The kernels for camera frames.
#pragma once
