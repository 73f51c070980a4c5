#!/usr/bin/env python3
"""driver_tables.py VK_XML TABLES.cpp

Writes what the simulator's Vulkan driver takes from the registry: its extensions, every command of
those and of Vulkan 1.3, and where each feature and property lies in its structure.
"""

import re
import sys
from pathlib import Path
from xml.etree.ElementTree import Element

from registry import Registry, for_vulkan

# Those that the registry in use does not know are left out.
OFFERED = [
    "KHR_get_physical_device_properties2", "EXT_debug_utils",

    "KHR_bind_memory2", "KHR_buffer_device_address", "KHR_copy_commands2",
    "KHR_dedicated_allocation", "KHR_descriptor_update_template", "KHR_driver_properties",
    "KHR_get_memory_requirements2", "KHR_maintenance1", "KHR_maintenance2", "KHR_maintenance3",
    "KHR_maintenance4", "KHR_push_descriptor", "KHR_synchronization2", "KHR_timeline_semaphore",
    "EXT_host_query_reset", "EXT_inline_uniform_block", "EXT_private_data",
    "EXT_pipeline_creation_cache_control", "EXT_subgroup_size_control",

    "KHR_format_feature_flags2", "KHR_image_format_list", "KHR_sampler_mirror_clamp_to_edge",
    "EXT_descriptor_indexing", "EXT_image_robustness", "EXT_shader_image_atomic_int64",

    "KHR_16bit_storage", "KHR_8bit_storage", "KHR_cooperative_matrix", "KHR_relaxed_block_layout",
    "KHR_shader_atomic_int64", "KHR_shader_bfloat16", "KHR_shader_clock",
    "KHR_shader_expect_assume", "KHR_shader_float16_int8", "KHR_shader_float_controls",
    "KHR_shader_float_controls2", "KHR_shader_integer_dot_product",
    "KHR_shader_maximal_reconvergence", "KHR_shader_non_semantic_info",
    "KHR_shader_subgroup_extended_types", "KHR_shader_subgroup_rotate",
    "KHR_shader_subgroup_uniform_control_flow", "KHR_spirv_1_4", "KHR_storage_buffer_storage_class",
    "KHR_uniform_buffer_standard_layout", "KHR_variable_pointers", "KHR_vulkan_memory_model",
    "KHR_workgroup_memory_explicit_layout", "KHR_zero_initialize_workgroup_memory",
    "EXT_scalar_block_layout", "EXT_shader_atomic_float", "EXT_shader_atomic_float2",
    "EXT_shader_float8",
]
VERSIONS = ("1.0", "1.1", "1.2", "1.3")
LEVELS = {"VkPhysicalDevice": "physical", "VkDevice": "device", "VkQueue": "device", "VkCommandBuffer": "device"}


class Driver(Registry):
    def __init__(self, path: str) -> None:
        super().__init__(path)
        self.offered = [e for e in self.root.findall("extensions/extension") if e.attrib["name"][3:] in OFFERED]
        self.versions = [f for f in self.root.findall("feature") if for_vulkan(f) and f.get("number") in VERSIONS]

    def required(self, tag: str) -> list[str]:
        blocks = [block for part in self.versions + self.offered for block in part.findall("require")]
        return sorted({e.attrib["name"] for block in blocks if for_vulkan(block) for e in block.findall(tag)})

    def structures_in(self, chain: str) -> list[str]:
        names = {self.resolved(name) for name in self.required("type") if name in self.types}
        return sorted(name for name in names if chain in self.types[name].get("structextends", "").split(","))

    def members(self, structure: str) -> list[str]:
        return [m.findtext("name", "") for m in self.types[structure].findall("member")[2:] if for_vulkan(m)]

    def extension_rows(self) -> str:
        def row(extension: Element) -> str:
            names = [e.attrib["name"] for e in extension.findall("require/enum")]
            version = next(name for name in names if name.endswith("_SPEC_VERSION"))
            return f'{{{{"{extension.attrib["name"]}", {version}}}, Level::{extension.attrib["type"]}}},\n'

        return "".join(map(row, self.offered))

    def command_rows(self) -> str:
        commands = {c.get("name") or c.findtext("proto/name"): c for c in self.root.findall("commands/command")}
        rows = ""
        for index, name in enumerate(self.required("command")):
            first = commands[commands[name].get("alias", name)].findtext("param/type", "")
            rows += f'{{"{name}", Level::{LEVELS.get(first, "instance")}, refusal<PFN_{name}, {index}>()}},\n'
        return rows

    def feature_rows(self) -> str:
        def row(structure: str, switch: str, member: str) -> str:
            return f'{{{self.structure_type(structure)}, "{switch}", offsetof({structure}, {member})}},\n'

        rows = [row("VkPhysicalDeviceFeatures2", s, f"features.{s}") for s in self.switches("VkPhysicalDeviceFeatures")]
        for structure in self.structures_in("VkPhysicalDeviceFeatures2"):
            rows += [row(structure, switch, switch) for switch in self.switches(structure)]
        return "".join(rows)

    def property_rows(self) -> str:
        """For each structure all of whose members are also in those of a version."""
        homes = {
            member: f"v{version}.{member}"
            for version in ("11", "12", "13")
            for member in self.members(f"VkPhysicalDeviceVulkan{version}Properties")
        }
        homes |= {re.sub("^subgroup(.)", lambda m: m[1].lower(), member): home for member, home in homes.items()}
        rows = ""
        for structure in self.structures_in("VkPhysicalDeviceProperties2"):
            members = self.members(structure)
            for member in members if set(members) <= set(homes) else []:
                rows += (
                    f"{{{self.structure_type(structure)}, offsetof({structure}, {member}), "
                    f"offsetof(Properties, {homes[member]}), sizeof({structure}::{member})}},\n"
                )
        return rows


def main(vk_xml: str, output: str) -> None:
    driver = Driver(vk_xml)
    tables = {
        "Extension": driver.extension_rows(),
        "Command": driver.command_rows(),
        "Feature": driver.feature_rows(),
        "Property": driver.property_rows(),
    }
    functions = "".join(
        f"std::span<const {kind}Row> {kind.lower()}_rows() {{\n"
        f"static const {kind}Row kRows[] = {{\n{rows}}};\nreturn kRows;\n}}\n\n"
        for kind, rows in tables.items()
    )
    Path(output).write_text(
        f'#include "runtime/vulkan/tables.hpp"\n\nnamespace lanewise::runtime::icd {{\n\n{functions}}}\n'
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
