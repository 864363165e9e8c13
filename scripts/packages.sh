# Checks that the tarball, the wheel and the GPU bundle share. Source it from the repository's root.
# shellcheck shell=bash

fail() {
  echo "$(basename "$0"): $1" >&2
  exit 1
}

# use_debian_runtime DIRECTORY   From here on, programs load Debian's C++ runtime in place of the compiler's.
use_debian_runtime() {
  mkdir -p "$1"
  dpkg --listfiles libstdc++6 libgcc-s1 | grep -E '/lib(stdc\+\+\.so\.6|gcc_s\.so\.1)$' |
    xargs ln -s --target-directory "$1"
  export LD_LIBRARY_PATH=$1
}

# list_binaries DIRECTORY…
list_binaries() {
  local file
  find "$@" -type f \( -name '*.so' -o -name '*.so.*' -o -path '*/bin/*' \) | while read -r file; do
    if cmp --silent --bytes 4 "$file" <(printf '\177ELF'); then echo "$file"; fi
  done
}

# check_search_paths DIRECTORY…   An empty or relative entry makes the loader search the working directory.
check_search_paths() {
  local binary entry
  while read -r binary; do
    while read -r entry; do
      # shellcheck disable=SC2016
      [[ $entry == /* || $entry == '$ORIGIN'* ]] || fail "$binary searches '$entry' for libraries"
    done < <(readelf --dynamic "$binary" | sed -nE 's/.*\((RPATH|RUNPATH)\).*\[(.*)\]/\2/p' | tr : '\n')
  done < <(list_binaries "$@")
}

# check_package DIRECTORY…   Each library that a binary needs is inside one of the directories, is part of
# Debian's base system, or is a module's documented requirement. Call use_debian_runtime first.
check_package() {
  local binary name resolved path directory binary_count=0
  check_search_paths "$@"
  while read -r binary; do
    ((++binary_count))
    resolved=$(ldd "$binary" 2>&1)
    ! grep "version .* not found" <<<"$resolved" || fail "$binary needs a newer runtime than Debian's"
    while read -r name; do
      case $name in
        ld-linux* | lib[cm].so.* | libdl.so.* | librt.so.* | libpthread.so.* | libgcc_s.so.* | libstdc++.so.*) continue ;;
        libcublas* | libmpi* | libarrow* | libparquet*) continue ;;
      esac
      path=$(grep -F "$name => " <<<"$resolved" | sed -E 's/.* => (.*) \(0x.*/\1/')
      for directory in "$@"; do [[ $(realpath -m "$path") != "$(realpath "$directory")"/* ]] || continue 2; done
      fail "$binary takes $name from outside the package: $path"
    done < <(readelf --dynamic "$binary" | sed -nE 's/.*\(NEEDED\).*\[(.*)\]/\1/p')
  done < <(list_binaries "$@")
  ((binary_count > 0)) || fail "there is no binary in $*"
}
