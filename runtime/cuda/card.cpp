#include "runtime/cuda/card.hpp"

#include <cstring>
#include <string_view>

namespace lanewise::cudart {
namespace {

// By their numbers in cudaDeviceAttr. The rest are 0: it has no place on a bus, and none of the
// optional features that are not simulated.
constexpr int kLastAttribute = 147;
// clang-format off
constexpr std::pair<int, int> kAttributes[] = {
    {1, 1024}, {2, 1024}, {3, 1024}, {4, 64}, {5, 2147483647}, {6, 65535}, {7, 65535}, {8, 49152},
    {9, 65536}, {10, 32}, {11, 2147483647}, {12, 65536}, {13, 1980000}, {14, 512}, {15, 1},
    {16, 132}, {19, 1}, {21, 131072}, {22, 131072}, {23, 65536}, {24, 16384}, {25, 16384},
    {26, 16384}, {27, 32768}, {28, 32768}, {29, 2048}, {30, 512}, {31, 1}, {32, 1}, {36, 2619000},
    {37, 5120}, {38, 52428800}, {39, 2048}, {40, 3}, {41, 1}, {42, 32768}, {43, 2048}, {45, 32768},
    {46, 32768}, {47, 8192}, {48, 8192}, {49, 32768}, {51, 32}, {52, 32768}, {53, 32768},
    {54, 2046}, {55, 32768}, {56, 131072}, {57, 65536}, {58, 16384}, {59, 16384}, {60, 16384},
    {61, 32768}, {62, 2048}, {63, 32768}, {64, 32768}, {65, 2048}, {66, 32768}, {67, 32768},
    {68, 2046}, {69, 268435456}, {70, 131072}, {71, 65000}, {72, 2097120}, {73, 32768}, {74, 32768},
    {75, 9}, {77, 32768}, {78, 1}, {79, 1}, {80, 1}, {81, 233472}, {82, 65536}, {83, 1}, {87, 2},
    {89, 1}, {90, 1}, {91, 1}, {95, 1}, {97, 232448}, {99, 1}, {106, 32}, {108, 32768000}, {109, 134217728},
    {111, 1024}, {113, 1}, {115, 1}, {126, 4},
};
// clang-format on

// From sharedMemPerBlock on, cudaDeviceProp is a list of those attributes.
enum Form { plain, wide, until_12, since_13 };
struct Field {
  int attribute;
  Form form = plain;
};
// clang-format off
constexpr Field kFields[] = {
    {8, wide}, {12}, {10}, {11, wide}, {1}, {2}, {3}, {4}, {5}, {6}, {7}, {13, until_12}, {9, wide},
    {75}, {76}, {14, wide}, {51, wide}, {15, until_12}, {16}, {17, until_12}, {18}, {19},
    {20, until_12}, {21}, {77}, {69, until_12}, {22}, {23}, {73}, {74}, {70}, {71}, {72}, {45},
    {46}, {24}, {25}, {26}, {47}, {48}, {49}, {52}, {42}, {43}, {27}, {28}, {29}, {53}, {54}, {55},
    {56}, {57}, {58}, {59}, {60}, {61}, {62}, {63}, {64}, {65}, {66}, {67}, {68}, {30, wide}, {31},
    {32}, {33}, {34}, {50}, {35}, {40}, {41}, {36, until_12}, {37}, {38}, {108}, {39}, {78}, {79},
    {80}, {81, wide}, {82}, {83}, {84}, {85}, {86}, {87, until_12}, {88}, {89}, {90}, {91}, {95},
    {96, until_12}, {97, wide}, {100}, {101}, {106}, {109}, {111, wide}, {99}, {112}, {113}, {114},
    {115}, {116}, {117}, {118}, {119}, {121}, {125}, {120}, {129}, {130, since_13}, {131, since_13},
    {133, since_13}, {134, since_13}, {139, since_13}, {140, since_13}, {143, since_13}};
// clang-format on

}  // namespace

std::optional<int> card_attribute(int attribute) {
  for (const auto& [number, value] : kAttributes)
    if (number == attribute) return value;
  return attribute > 0 && attribute <= kLastAttribute ? std::optional(0) : std::nullopt;
}

void write_properties(std::byte* properties, int major) {
  constexpr std::string_view kName = "NVIDIA H100 80GB HBM3 (simulated by lanewise)";
  constexpr std::string_view kUuid = "lanewise-sm90-00";
  constexpr std::size_t kUuidOffset = 256;
  std::size_t offset = 288;
  const auto put = [&](auto value) {
    offset = (offset + sizeof value - 1) / sizeof value * sizeof value;
    std::memcpy(properties + offset, &value, sizeof value);
    offset += sizeof value;
  };
  std::memset(properties, 0, major == 12 ? 1032 : 1008);
  std::memcpy(properties, kName.data(), kName.size());
  std::memcpy(properties + kUuidOffset, kUuid.data(), kUuid.size());
  put(kCardMemoryBytes);
  for (const auto& [attribute, form] : kFields) {
    const int value = card_attribute(attribute).value_or(0);
    if (form == wide)
      put(static_cast<u64>(value));
    else if (form != (major == 12 ? since_13 : until_12))
      put(value);
  }
}

}  // namespace lanewise::cudart
