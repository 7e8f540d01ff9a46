"""Weft for Conan 2. A plugin that is switched on needs its vendor's headers on the machine.

with_mpi takes the machine's MPI and METIS. with_cpu_compiler takes its LLVM 19, and is on where
that is found.
"""

import re
import shutil
from pathlib import Path
from typing import ClassVar

from conan import ConanFile
from conan.tools.build import check_min_cppstd
from conan.tools.cmake import CMake, CMakeDeps, CMakeToolchain, cmake_layout
from conan.tools.files import copy

PARTS = ("cuda", "hip", "level_zero", "opencl", "mpi", "cpu_compiler")
SOURCES = Path(__file__).resolve().parent.parent


class Weft(ConanFile):  # type: ignore[misc]
    name = "weft"
    description = "Kernels, sparse algebra and solvers in one binary for every processor"
    package_type = "shared-library"
    settings = ("os", "compiler", "build_type", "arch")
    options: ClassVar[dict[str, list[bool]]] = {f"with_{part}": [True, False] for part in PARTS}
    default_options: ClassVar[dict[str, bool]] = {f"with_{part}": False for part in PARTS} | {
        "with_cpu_compiler": shutil.which("llvm-config-19") is not None
    }
    requires = (
        "cli11/[>=2.1 <3]",
        "eigen/[>=3.4 <4]",
        "fast_float/[>=3.9 <9]",
        "highway/[>=1.0.3 <2]",
        "nlohmann_json/[>=3.11 <4]",
        "spdlog/[>=1.10 <2]",
        "fmt/[>=9 <13]",  # After spdlog, whose recipe pins a version of it.
        "tomlplusplus/[>=3.3 <4]",
        "zlib/[>=1.2.13 <2]",
    )

    def set_version(self) -> None:
        project = (SOURCES / "CMakeLists.txt").read_text(encoding="utf-8")
        self.version = re.findall(r"project\(weft VERSION (\S+)", project)[0]

    def export_sources(self) -> None:
        code = ("CMakeLists.txt", "core/*", "plugins/*", "sdk/*", "tools/*")
        installed_docs = ("README.md", "docs/notices.md")
        for pattern in (*code, *installed_docs):
            copy(self, pattern, str(SOURCES), self.export_sources_folder)

    def validate(self) -> None:
        check_min_cppstd(self, 20)

    def layout(self) -> None:
        cmake_layout(self)

    def generate(self) -> None:
        wanted = [part for part in PARTS if getattr(self.options, f"with_{part}")]
        toolchain = CMakeToolchain(self)
        toolchain.cache_variables.update(
            BUILD_TESTING=False,
            WEFT_REQUIRED_BACKENDS=";".join(["cpu", *wanted]),
            WEFT_ONLY_REQUIRED_BACKENDS=True,
            # A package must not depend on what else the machine happens to have.
            CMAKE_DISABLE_FIND_PACKAGE_LibArchive=True,
            WEFT_MINIZIP_INCLUDE_DIR="OFF",
            WEFT_MUMPS_INCLUDE_DIR="OFF",
            WEFT_VQSORT_INCLUDE_DIR="OFF",
        )
        if "mpi" not in wanted:
            toolchain.cache_variables["WEFT_METIS_INCLUDE_DIR"] = "OFF"
        if "cpu_compiler" not in wanted:
            toolchain.cache_variables["WEFT_LLVM_CONFIG"] = "OFF"
        toolchain.generate()
        CMakeDeps(self).generate()

    def build(self) -> None:
        cmake = CMake(self)
        cmake.configure()
        cmake.build()

    def package(self) -> None:
        CMake(self).install()

    def package_info(self) -> None:
        # Weft's own CMake package also has weft::sdk and weft_add_plugin.
        self.cpp_info.set_property("cmake_find_mode", "none")
        self.cpp_info.builddirs = ["lib/cmake/weft"]
        self.cpp_info.libs = ["weft_core"]
