// Evaluates a plane along a line. The host fills one struct for both APIs.
struct Plane {
  float height;
  float3 slope;
};

__global__ void evaluate(const Plane* plane, const float* x, float* y) {
  const unsigned i = blockIdx.x * 128 + threadIdx.x;
  const float3 slope = plane->slope;
  y[i] = plane->height + (slope.x + slope.y + slope.z) * x[i];
}
