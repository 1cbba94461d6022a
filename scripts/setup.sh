# shellcheck shell=bash
# shellcheck disable=SC2034  # The lists of packages are for the scripts that source this.
# Set-up that the scripts share. Sourcing it moves to the root of the repository.
cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

# The toolkit's installer leaves nvcc off the PATH.
PATH=$PATH:/usr/local/cuda/bin

has_nvcc() { command -v nvcc >/dev/null; }

# The packages that build the plugin and run it on media files.
prerequisites=(g++ meson pkgconf libhwy-dev libgstreamer1.0-dev libgstreamer-plugins-base1.0-dev
  libpango1.0-dev gstreamer1.0-{tools,plugins-base,plugins-good,plugins-bad,libav} python3-gi
  gir1.2-gstreamer-1.0)
# This holds gstreamer-cuda-1.0. It brings hundreds of megabytes, of no use without nvcc.
if has_nvcc; then prerequisites+=(libgstreamer-plugins-bad1.0-dev); fi
# What the tests and the benchmarks need besides.
test_packages=(lib{pixman-1,lz4,zstd}-dev locales gir1.2-gst-plugins-base-1.0 fonts-dejavu-core
  gstreamer1.0-{opencv,x} opencv-data ffmpeg python3-{distributed,matplotlib,numpy,pil,tqdm})
benchmark_packages=(lib{benchmark,opencv-imgproc,pixman-1,yuv}-dev gstreamer1.0-x)

# install_packages NAME...: installs those that are missing.
install_packages() {
  local name missing=() as_root=()
  for name; do
    [[ $(dpkg-query -Wf '${db:Status-Status}' "$name" 2>/dev/null) == installed* ]] ||
      missing+=("$name")
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing ${missing[*]}"
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -q --no-install-recommends "${missing[@]}"
}

# Prints the compute capabilities of this machine's GPUs, one a line, as in "90".
local_gpus() {
  nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null |
    sed -n 's/^\([0-9]*\)\.\([0-9]\)$/\1\2/p' | sort -nu || true
}

# Each architecture adds to the build time, so this names only the local ones. With none that nvcc
# knows it names the oldest, whose PTX runs on every later card.
local_architectures() {
  local_gpus | grep -Fxf <(nvcc --list-gpu-code | sed 's/^sm_//') | paste -sd, | grep . || echo 75
}

# configure FOLDER [MESON_OPTION...]: options from earlier calls stay, unless given again.
configure() {
  local options=()
  if [[ -f $1/build.ninja ]]; then options+=(--reconfigure); fi
  if has_nvcc; then
    options+=("-Dgpu_architectures=$(local_architectures)")
  elif [[ -n $(local_gpus) ]]; then
    echo "This machine has an NVIDIA GPU but no nvcc, so everything will run on the CPU." \
      "To use the GPU, install the CUDA toolkit, 12 or 13, and run this again:" \
      "https://developer.nvidia.com/cuda-downloads" >&2
  fi
  meson setup "${options[@]}" "$@"
}

# build FOLDER [TARGET...]
build() { meson compile -C "$@"; }

# run_meson_tests FOLDER [MESON_TEST_OPTION...]: most tests wait more than they work.
run_meson_tests() { meson test --print-errorlogs --num-processes $((2 * $(nproc))) -C "$@"; }

tools=$PWD/build-tools

# from_conda FOLDER PACKAGE...
from_conda() { micromamba create -y -q -p "$tools/$1" -c conda-forge "${@:2}"; }

# fetch_gstreamer VERSION
fetch_gstreamer() {
  if [[ $1 == 1.24 ]]; then
    # conda-forge has no patch release of 1.24 with both the good and the bad plugins.
    from_conda gstreamer-1.24 {gstreamer,gst-plugins-{base,bad}}=1.24.6 glib expat zlib
    micromamba install -y -q --no-deps -p "$tools/gstreamer-1.24" -c conda-forge \
      gst-plugins-good=1.24.5
  else
    from_conda "gstreamer-$1" "gstreamer=$1" gst-plugins-{base,good,bad}"=$1" glib expat zlib
  fi
}

# use_gstreamer VERSION: later builds are for that fetched version.
use_gstreamer() {
  local prefix=$tools/gstreamer-$1
  export PKG_CONFIG_PATH=$prefix/lib/pkgconfig:$prefix/share/pkgconfig
  export LDFLAGS="-Wl,-rpath-link,$prefix/lib -Wl,-rpath,$prefix/lib"
  [[ $(pkgconf --modversion gstreamer-1.0) == "$1".* ]]
}
