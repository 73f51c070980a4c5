// Each wave counts its own elements, and one lane adds that to the total.
[[vk::binding(0)]] StructuredBuffer<float> x;
[[vk::binding(1)]] RWStructuredBuffer<uint> total;
[[vk::push_constant]] cbuffer Args {
  uint n;
  float threshold;
};

[numthreads(128, 1, 1)]
void CSMain(uint3 id : SV_DispatchThreadID) {
  bool above = false;
  if (id.x < n) above = x[id.x] > threshold;  // && would read x even past its end.
  const uint count = WaveActiveCountBits(above);
  if (WaveIsFirstLane()) InterlockedAdd(total[0], count);
}
