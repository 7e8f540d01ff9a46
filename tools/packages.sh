# Sourced by the set-up scripts: the Debian and Ubuntu packages that Weft needs, and how to get them.
# shellcheck shell=bash disable=SC2034

build_packages=(g++ cmake ninja-build pkg-config libspdlog-dev libtomlplusplus-dev libhwy-dev
  libcli11-dev nlohmann-json3-dev zlib1g-dev libarchive-dev libeigen3-dev libmetis-dev
  libfmt-dev libfast-float-dev libminizip-dev ocl-icd-opencl-dev libopenblas0-pthread libmumps-headers-dev 'libmumps-seq-5*'
  llvm-19-dev libzstd-dev libsleef3)
test_packages=(doctest-dev pocl-opencl-icd oclgrind clang-19 locales-all gfortran)
python_packages=(python3-dev python3-pip python3-venv)
lint_packages=(git clang-format-19 clang-tidy-19 libomp-19-dev shellcheck)
peer_packages=(libtbb-dev libgraphblas-dev)
mpi_packages=(libopenmpi-dev openmpi-bin)
hip_packages=(libamdhip64-dev rocm-device-libs librocsparse-dev)
level_zero_packages=(libze-dev intel-opencl-icd spirv-headers spirv-tools)

# Where packages are unpacked for a user who cannot install them.
private_root=$PWD/.cache/packages

is_present() {
  [[ -e $private_root/unpacked/$1 || $(dpkg-query -W -f '${Status}' "$1" 2>/dev/null) == *" installed" ]]
}

install_for_system() {
  local as_root=("$1" env DEBIAN_FRONTEND=noninteractive)
  shift
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" apt-get install -y -qq --no-install-recommends "$@"
}

private_apt() {
  mkdir -p "$private_root"/{lists,archives}/partial
  apt-get -qq -o Debug::NoLocking=1 -o "Dir::State::Lists=$private_root/lists" \
    -o "Dir::Cache=$private_root" -o APT::Sandbox::User= "$@"
}

unpack_privately() {
  if [[ " $* " == *" g++ "* ]]; then
    echo "A compiler cannot be installed without root: ask for 'apt-get install g++'." >&2
    return 1
  fi
  echo "Without root, they go to $private_root."
  mkdir -p "$private_root/unpacked"
  private_apt update
  private_apt install -y --no-install-recommends --download-only "$@"
  local file
  for file in "$private_root"/archives/*.deb; do dpkg -x "$file" "$private_root"; done
  # A link to a library that the system already had points at nothing here.
  while IFS= read -r file; do
    ln -sf "$(realpath -m "$file" | sed "s|^$private_root||")" "$file"
  done < <(find "$private_root/usr/lib" -xtype l -name '*.so')
  # An installation would make this link, as one of Debian's alternatives.
  for file in "$private_root"/usr/lib/*/openblas-pthread/libopenblas.so.0; do
    [[ ! -e $file ]] || ln -sf "$file" "${file%/*/*}"
  done
  (cd "$private_root/unpacked" && touch "$@")
}

use_private_packages() {
  [[ -d $private_root/unpacked ]] || return 0
  local libraries
  libraries=$private_root/usr/lib/$(g++ -print-multiarch)
  export PATH=$private_root/usr/bin:$PATH
  export CMAKE_PREFIX_PATH=$private_root/usr${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}
  export LD_LIBRARY_PATH=$libraries${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
  # An RPATH, unlike a RUNPATH, also finds these libraries' own dependencies.
  export LDFLAGS="-Wl,--disable-new-dtags,-rpath,$libraries ${LDFLAGS:-}"
}

# Installs those of the named packages that are missing.
require_packages() {
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian or Ubuntu. Going on in the hope that it has the likes of: $*" >&2
    return 0
  fi
  local package missing=()
  for package; do is_present "$package" || missing+=("$package"); done
  if ((${#missing[@]} > 0)); then
    echo "Installing: ${missing[*]}"
    if ((EUID == 0)); then
      install_for_system env "${missing[@]}"
    elif command -v sudo >/dev/null && { sudo -n true 2>/dev/null || { [[ -t 0 ]] && sudo -v; }; }; then
      install_for_system sudo "${missing[@]}"
    else
      unpack_privately "${missing[@]}"
    fi
  fi
  use_private_packages
}

# Where there is no CUDA Toolkit, takes the headers and NVRTC from NVIDIA's own wheels. That is
# enough to build the plugin and run it on the simulated driver.
require_cuda() {
  [[ ! -e ${CUDA_HOME:-${CUDA_PATH:-/usr/local/cuda}}/include/cuda.h ]] || return 0
  local wheels=$PWD/.cache/cuda
  export CUDA_HOME=$wheels/nvidia/cu13
  [[ ! -e $CUDA_HOME/lib/libnvrtc.so ]] || return 0
  require_packages python3-pip
  python3 -m pip install --quiet --no-deps --upgrade --target "$wheels" \
    nvidia-cuda-{cccl,crt,nvrtc,runtime}'==13.0.*' 'nvidia-nvtx==13.0.*' 'nvidia-cusparse==12.6.*'
  ln -s libnvrtc.so.13 "$CUDA_HOME/lib/libnvrtc.so"
}

# cuDSS is not in the Toolkit. The plugin and its stand-in need only its headers.
require_cudss() {
  local folder=$PWD/.cache/cudss
  export CMAKE_INCLUDE_PATH=$folder/include${CMAKE_INCLUDE_PATH:+:$CMAKE_INCLUDE_PATH}
  [[ ! -d $folder/include ]] || return 0
  require_packages python3-pip
  python3 -m pip install --quiet --no-deps --upgrade --target "$folder/wheel" 'nvidia-cudss-cu13==1.0.*'
  mv "$folder/wheel/nvidia/cu13/include" "$folder"
  rm -r "$folder/wheel"
}

# Takes Intel's OpenCL runtime for CPUs from Intel's own wheels, for the Level Zero test driver.
require_intel_opencl() {
  local folder=$PWD/.cache/intel-opencl
  [[ ! -d $folder ]] || return 0
  require_packages python3-pip
  echo "Installing Intel's OpenCL runtime for CPUs into $folder."
  # Without this setting, Debian's Python adds /local to the prefix.
  DEB_PYTHON_INSTALL_LAYOUT=deb python3 -m pip install --quiet --no-deps --ignore-installed \
    --prefix "$folder.partial" intel-{opencl-rt,cmplr-lib-rt}==2026.2.0 tbb==2023.2.0
  mv "$folder.partial" "$folder"
}

# Takes the named wheels of MKL, a peer of the benchmarks, from Intel.
mkl_prefix=$PWD/.cache/mkl
require_mkl() {
  local wheel
  for wheel; do
    [[ ! -e $mkl_prefix/$wheel.done ]] || continue
    require_packages python3-pip
    DEB_PYTHON_INSTALL_LAYOUT=deb python3 -m pip install --quiet --no-deps --ignore-installed \
      --prefix "$mkl_prefix" "$wheel==2025.3.*"
    touch "$mkl_prefix/$wheel.done"
  done
}

# The lint needs the headers of PETSc, another peer, and none of the many packages that it depends on.
petsc_headers=$PWD/.cache/petsc-headers
require_petsc_headers() {
  [[ ! -d $petsc_headers ]] || return 0
  local download
  download=$(mktemp -d)
  private_apt update
  (cd "$download" && private_apt download '?name("^libpetsc-real[0-9.]+-dev$")' && dpkg -x ./*.deb .)
  cp -r "$download"/usr/lib/petscdir/petsc*/*/include "$petsc_headers"
  rm -r "$download"
}

# The headers of MPICH and of Intel MPI, from their makers' wheels.
mpi_headers=$PWD/.cache/mpi-headers
require_mpi_headers() {
  local wheel
  for wheel in mpich impi-devel; do
    [[ ! -d $mpi_headers/$wheel ]] || continue
    require_packages python3-pip
    DEB_PYTHON_INSTALL_LAYOUT=deb python3 -m pip install --quiet --no-deps --ignore-installed \
      --prefix "$mpi_headers/partial" "$wheel"
    mv "$mpi_headers/partial/include" "$mpi_headers/$wheel"
    rm -r "$mpi_headers/partial"
  done
}

# require_foreign_packages ARCHITECTURE FOLDER PACKAGE... unpacks them for a cross build.
require_foreign_packages() {
  local architecture=$1 folder=$2 file
  shift 2
  [[ ! -d $folder/usr ]] || return 0
  local apt=(private_apt -o "APT::Architectures::=$architecture")
  "${apt[@]}" update
  mkdir -p "$folder"
  (cd "$folder" && "${apt[@]}" download "${@/%/:$architecture}")
  for file in "$folder"/*.deb; do dpkg -x "$file" "$folder"; done
}

# What it takes to build, test and check the Python package and the Conan recipe, from their makers'
# wheels.
require_python_tools() {
  local folder=$PWD/.cache/python
  export PATH=$folder/bin:$PATH PYTHONPATH=$folder${PYTHONPATH:+:$PYTHONPATH}
  [[ ! -e $folder/bin/pytest ]] || return 0
  require_packages "${python_packages[@]}"
  python3 -m pip install --quiet --upgrade --target "$folder" 'conan==2.*' 'mypy==2.5.*' 'ruff==0.17.*' \
    'nanobind==3.*' 'scikit-build-core==1.*' patchelf wheel 'numpy==2.*' 'scipy==1.*' 'pytest==9.*'
}

# What it takes to make the systems of the field, from their makers' wheels.
require_field_packages() {
  local folder=$PWD/.cache/field/python
  [[ ! -d $folder/skfem ]] || return 0
  require_packages python3-pip
  python3 -m pip install --quiet --upgrade --target "$folder" scipy scikit-fem
}

is_required() { [[ ";${WEFT_REQUIRED_BACKENDS:-};" == *";$1;"* ]]; }

# Installs what it takes to build and test the backends in WEFT_REQUIRED_BACKENDS.
require_backends() {
  local packages=()
  if is_required mpi; then packages+=("${mpi_packages[@]}"); fi
  if is_required hip; then packages+=("${hip_packages[@]}"); fi
  if is_required level_zero; then packages+=("${level_zero_packages[@]}"); fi
  if ((${#packages[@]} > 0)); then require_packages "${packages[@]}"; fi
  if is_required cuda; then
    require_cuda
    require_cudss
  fi
  if is_required level_zero; then require_intel_opencl; fi
}
