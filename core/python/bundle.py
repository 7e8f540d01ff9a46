"""bundle.py WHEEL FOLDER: adds the libraries that a wheel needs, with their notices, on Debian.

auditwheel would miss those that Weft opens by name at first use, and would rename the others.
"""

import platform
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

OPENED_BY_NAME = r"lib(openblas\.so\.0|[sdcz]mumps_seq-[\d.]+\.so|metis\.so\.5|sleef\.so\.3)"
# What the manylinux standard lets a wheel expect of any system.
ON_ANY_SYSTEM = r"(ld-linux.*|lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+|z))\.so.*"


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def libraries_in(listing: str) -> dict[str, Path]:
    """By their names, from the lines of ldd or ldconfig."""
    found = re.findall(r"^\s*(\S+)(?: \(.*\))? => (/\S+)", listing, re.MULTILINE)
    return {name: Path(path).resolve() for name, path in found}


def is_linked(file: Path) -> bool:
    with file.open("rb") as opened:
        return opened.read(4) == b"\x7fELF"


def debian_package_of(library: Path) -> str:
    return output_of("dpkg", "--search", f"*/{library.name}").split(":")[0]


def add_libraries(package: Path) -> None:
    own = [file for file in package.rglob("*") if file.is_file() and is_linked(file)]
    installed = libraries_in(output_of("/sbin/ldconfig", "-p"))
    needed = {name: path for name, path in installed.items() if re.fullmatch(OPENED_BY_NAME, name)}
    for part in ("openblas", "dmumps", "metis", "sleef"):
        if not any(part in name for name in needed):
            sys.exit(f"bundle: lib{part} is not installed")
    for file in [*own, *needed.values()]:
        needed |= libraries_in(output_of("ldd", file))

    folder, notices = package / "lib/weft/bundled", package / "share/doc/weft/bundled"
    folder.mkdir()
    shutil.copytree("/usr/share/common-licenses", notices / "common-licenses")
    for name, path in needed.items():
        if re.fullmatch(ON_ANY_SYSTEM, name) or path.is_relative_to(package):
            continue
        output_of("patchelf", "--set-rpath", "$ORIGIN", shutil.copyfile(path, folder / name))
        source = debian_package_of(path)
        version = output_of("dpkg-query", "--show", "--showformat=${Version}", source)
        shutil.copyfile(f"/usr/share/doc/{source}/copyright", notices / f"{source}_{version}.txt")
    for file in own:
        up = "../" * len(file.parent.relative_to(package).parts)
        output_of("patchelf", "--set-rpath", f"$ORIGIN/{up}lib:$ORIGIN/{up}lib/weft/bundled", file)


def main() -> None:
    wheel, destination = Path(sys.argv[1]), Path(sys.argv[2])
    destination.mkdir(parents=True, exist_ok=True)
    tool = [sys.executable, "-m", "wheel"]
    with tempfile.TemporaryDirectory() as work:
        output_of(*tool, "unpack", wheel, "--dest", work)
        (tree,) = Path(work).iterdir()
        add_libraries((tree / "pyweft").resolve())
        output_of(*tool, "pack", tree, "--dest-dir", destination)
    tag = f"manylinux_{platform.libc_ver()[1].replace('.', '_')}_{platform.machine()}"
    name = output_of(*tool, "tags", "--remove", "--platform-tag", tag, destination / wheel.name)
    print(destination / name.strip())


if __name__ == "__main__":
    main()
