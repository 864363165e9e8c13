# Points the loader at cuBLAS.
# shellcheck shell=bash
bundle=$(dirname "$(realpath "${BASH_SOURCE[0]}")")

# Where a toolkit or NVIDIA's Python wheels may keep it.
cublas_folders() {
  local toolkit python
  for toolkit in "${CUDA_HOME:-}" "${CUDA_PATH:-}" "${CONDA_PREFIX:-}" /usr/local/cuda /usr/local/cuda-13*; do
    [[ -z $toolkit ]] || printf '%s\n' "$toolkit/lib64" "$toolkit/lib"
  done
  for python in python3 python; do
    "$python" -c 'import sys; print(*sys.path, sep="\n")' 2>/dev/null |
      sed 's|.*|&/nvidia/cu13/lib\n&/nvidia/cublas/lib|'
  done
}

if ldd "$bundle/lib/fastlogit/libfastlogit_cuda.so" | grep -q 'libcublas.*not found'; then
  while read -r folder; do
    if [[ $folder == /* && $folder != /nvidia/* && -e $folder/libcublas.so.13 ]]; then
      export LD_LIBRARY_PATH=$folder${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
      break
    fi
  done < <(cublas_folders)
fi
