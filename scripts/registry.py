#!/usr/bin/env python3
"""registry.py VK_XML CAPABILITIES.cpp FEATURES.cpp

Writes two tables from Vulkan's registry: what each SPIR-V capability and extension needs of a
device, and how to find and enable those things.
"""

import re
import sys
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

# A compute shader cannot use these, but for those of FOR_IMAGES, and enabling them can cost time.
FOR_DRAWING = re.compile(
    r"image|sampl|texel|texture|attachment|(?<!ar)ray|micromap|sphere|invocation_reorder|mesh|"
    r"fragment|geometry|tessell|viewport|clip|cull|draw|multi_?view|layer(?!ed)|shading_?rate|stencil|"
    r"interpol|transform_?feedback|helper|depth|vertex|lod|sparse|descriptor|NonUniformIndexing|"
    r"DynamicIndexing|tile|graph|tensor(s|_operations|Access)|StorageTensor|cluster_acc|acceleration|"
    r"robustBuffer|push_?constant_?bank|training|64_?bit_?index|untyped|enqueue|QCOM|"
    r"subpass|derivative",
    re.IGNORECASE,
)

FOR_IMAGES = re.compile(
    r"StorageImage(Read|Write|Extended)|ImageGatherExtended|runtimeDescriptorArray|descriptor_indexing|"
    r"(Buffer|Image)Array(Dynamic|NonUniform)Indexing|ImageInt64Atomics|Int64Image|shader_image_(atomic_)?int64|"
    r"shaderImageFloat32Atomic",
    re.IGNORECASE,
)
BASELINE = ("VK_VERSION_1_0", "VK_VERSION_1_1", "VK_VERSION_1_2")  # Every usable device has these.
CORE_STRUCTURES = {
    "VkPhysicalDeviceFeatures": "",
    "VkPhysicalDeviceVulkan11Features": "",
    "VkPhysicalDeviceVulkan12Features": "",
    "VkPhysicalDeviceVulkan13Features": "VK_VERSION_1_3",
}
PROPERTY_STRUCTURES = {"VkPhysicalDeviceVulkan11Properties": "v11", "VkPhysicalDeviceVulkan12Properties": "v12"}

# What shaders or the backend rely on, and no capability stands for.
OTHER_FEATURES = {
    "uniformBufferStandardLayout",
    "scalarBlockLayout",
    "shaderSubgroupExtendedTypes",
    "subgroupBroadcastDynamicId",
    "subgroupSizeControl",
    "computeFullSubgroups",
    "maintenance4",
    "shaderZeroInitializeWorkgroupMemory",
}
OTHER_EXTENSIONS = {
    "VK_KHR_pipeline_executable_properties",
    # Until this is enabled, NVIDIA's driver checks bounds even with robustBufferAccess off.
    "VK_EXT_pipeline_robustness",
}

# It may not be enabled beside the core feature, which does the same.
SUPERSEDED = {"VK_EXT_buffer_device_address": "VK_VERSION_1_2"}


def is_unwanted(name: str) -> bool:
    return bool(FOR_DRAWING.search(name)) and (not FOR_IMAGES.search(name) or "sparse" in name.lower())


def for_vulkan(element: Element) -> bool:
    return "vulkan" in element.get("api", "vulkan").split(",")


def subgroup_name(bit: str) -> str:
    """VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT is subgroupShuffleRelative."""
    words = bit.removeprefix("VK_SUBGROUP_FEATURE_").partition("_BIT")[0]
    return "subgroup" + words.title().replace("_", "") + ("NV" if words == "PARTITIONED" else "")


class Registry:
    def __init__(self, path: str) -> None:
        self.root = ElementTree.parse(path).getroot()
        self.types = {t.attrib["name"]: t for t in self.root.findall("types/type[@category='struct']")}
        self.extensions = {
            e.attrib["name"]: e
            for e in self.root.findall("extensions/extension[@type='device']")
            if "vulkan" in e.attrib["supported"].split(",") and "platform" not in e.attrib
        }
        self.core_features = {name for structure in CORE_STRUCTURES for name in self.switches(structure)}
        self.wanted_features = set(OTHER_FEATURES)
        self.wanted_extensions: set[str] = set()
        self.properties: dict[str, str] = {}  # each name, and the C++ that tests for it
        for name in OTHER_EXTENSIONS:
            self.want_extension(name)

    def resolved(self, structure: str) -> str:
        return self.types[structure].get("alias", structure)

    def switches(self, structure: str) -> list[str]:
        members = self.types[self.resolved(structure)].findall("member")
        return [m.findtext("name", "") for m in members if for_vulkan(m) and m.findtext("type") == "VkBool32"]

    def structure_type(self, structure: str) -> str:
        return self.types[structure].findall("member")[0].get("values", "VK_STRUCTURE_TYPE_MAX_ENUM")

    def is_in_baseline(self, name: str) -> bool:
        promoted = self.extensions[name].get("promotedto") if name in self.extensions else None
        return SUPERSEDED.get(name, promoted or name) in BASELINE

    def want_extension(self, name: str) -> bool:
        if name not in self.extensions or self.is_in_baseline(name) or is_unwanted(name):
            return False
        if name not in self.wanted_extensions:
            self.wanted_extensions.add(name)
            extension = self.extensions[name]
            for needed in re.findall(r"\w+", extension.get("depends", extension.get("requires", ""))):
                self.want_extension(needed)
        return True

    def alternative(self, enable: Element) -> str | None:
        """The name by which a device lists one way to meet a need, unless it is not one of ours."""
        if version := enable.get("version"):
            return version.replace("API_", "")
        if extension := enable.get("extension"):
            if self.is_in_baseline(extension):
                return BASELINE[-1]
            return extension if self.want_extension(extension) else None
        if feature := enable.get("feature"):
            if is_unwanted(feature):
                return None
            if feature in self.core_features:
                self.wanted_features.add(feature)
                return feature
            providers = [self.want_extension(name) for name in enable.attrib["requires"].split(",")]
            return feature if any(providers) else None
        if (structure := PROPERTY_STRUCTURES.get(enable.attrib["property"])) is None:
            return None
        member, value = enable.attrib["member"], enable.attrib["value"]
        for provider in enable.get("requires", "").split(","):
            self.want_extension(provider)
        name = member if value == "VK_TRUE" else subgroup_name(value)
        self.properties[name] = f"({structure}.{member} & {value}) != 0"
        return name

    def needs(self) -> dict[str, list[str]]:
        """For each capability and extension, the names of which a device must have one, if any."""
        table: dict[str, list[str]] = {}
        for entry in self.root.findall("spirvcapabilities/*") + self.root.findall("spirvextensions/*"):
            name = entry.attrib["name"]
            enables = entry.findall("enable")
            if any(e.get("version", "").replace("API_", "") in BASELINE for e in enables):
                table[name] = []
            elif not is_unwanted(name):
                enables.sort(key=lambda enable: "property" not in enable.attrib)  # The first is listed.
                found = list(dict.fromkeys(filter(None, map(self.alternative, enables))))
                if found:
                    table[name] = [] if set(found) & set(BASELINE) else found
        return table

    def feature_structures(self) -> list[tuple[str, str, list[str]]]:
        """Each structure, the version or extension that brings it, and the switches to turn on."""
        structures = {
            name: (version, [s for s in self.switches(name) if s in self.wanted_features])
            for name, version in CORE_STRUCTURES.items()
        }
        for extension in sorted(self.wanted_extensions):
            for entry in self.extensions[extension].findall("require/type"):
                name = entry.attrib["name"]
                if not re.fullmatch(r"VkPhysicalDevice\w+Features[A-Z]*", name):
                    continue
                # A structure that became part of the core may not be chained beside it.
                switches = self.switches(name)
                if not set(switches) & self.core_features:
                    kept = [s for s in switches if not is_unwanted(s)]
                    structures.setdefault(self.resolved(name), (extension, kept))
        return [(name, source, switches) for name, (source, switches) in structures.items()]


def quoted(names: list[str]) -> str:
    return ", ".join(f'"{name}"' for name in names)


def capability_table(needs: dict[str, list[str]]) -> str:
    rows = "".join(f'      {{"{name}", "{" ".join(names)}"}},\n' for name, names in needs.items())
    return f"""#include "vulkan/frontend/needs.hpp"

std::span<const lanewise::vulkan::RegistryRow> lanewise::vulkan::registry_rows() {{
  static constexpr RegistryRow kRows[] = {{
{rows}  }};
  return kRows;
}}
"""


def feature_table(registry: Registry) -> str:
    structures = switches = ""
    for index, (name, source, members) in enumerate(registry.feature_structures()):
        structures += f'      {{{registry.structure_type(name)}, sizeof({name}), "{source}"}},\n'
        switches += "".join(f'      {{"{m}", {index}, offsetof({name}, {m})}},\n' for m in members)
    tests = "".join(f'  if ({test}) names.insert("{name}");\n' for name, test in registry.properties.items())
    return f"""#include "vulkan/backend/features.hpp"

namespace lanewise::vulkan {{

FeatureTable feature_table() {{
  static constexpr const char* kExtensions[] = {{{quoted(sorted(registry.wanted_extensions))}}};
  static constexpr FeatureTable::Structure kStructures[] = {{
{structures}  }};
  static constexpr FeatureTable::Switch kSwitches[] = {{
{switches}  }};
  return {{kExtensions, kStructures, kSwitches}};
}}

void add_property_names(const VkPhysicalDeviceVulkan11Properties& v11,
                        const VkPhysicalDeviceVulkan12Properties& v12, std::set<std::string>& names) {{
{tests}}}

}}  // namespace lanewise::vulkan
"""


def main(vk_xml: str, capabilities: str, features: str) -> None:
    registry = Registry(vk_xml)
    Path(capabilities).write_text(capability_table(registry.needs()))
    Path(features).write_text(feature_table(registry))


if __name__ == "__main__":
    main(*sys.argv[1:])
