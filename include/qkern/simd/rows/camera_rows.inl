/// The part of `Rows` that the camera kernels use.
struct CameraRows {};
