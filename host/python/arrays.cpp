#include "python/arrays.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include "core/arithmetic.h"
#include "core/sparse_rows.h"
#include "fastlogit/predict.h"

namespace fastlogit::python {

MatrixView view_of(const AnyArray& array) {
  const bool single = array.dtype() == nb::dtype<float>();
  if (!single && array.dtype() != nb::dtype<double>())
    throw InputError("the array must be of float32 or float64");
  if (array.ndim() < 1 || array.ndim() > 2)
    throw InputError("the array must have one or two dimensions");
  MatrixView view{array.data(), single ? Precision::float32 : Precision::float64,
                  static_cast<Index>(array.shape(0)),
                  array.ndim() == 2 ? static_cast<Index>(array.shape(1)) : 1};

  // DLPack counts strides in elements, and that of an axis with no or one element may be anything.
  const Index across = view.columns <= 1 ? 1 : array.stride(1);
  const Index down = view.rows <= 1 ? (across == 1 ? view.columns : 1) : array.stride(0);
  const bool by_row = across == 1 && down >= view.columns;
  if ((!by_row && (down != 1 || across < view.rows)) ||
      reinterpret_cast<std::uintptr_t>(view.data) % bytes_of(view.precision) != 0)
    throw InputError("the array's rows or its columns must be contiguous, and aligned");
  view.layout = by_row ? Layout::row_major : Layout::column_major;
  view.stride = by_row ? down : across;

  const int device = array.device_type();
  if (device == nb::device::cuda::value || device == nb::device::cuda_managed::value) {
    view.gpu = array.device_id();
  } else if (device != nb::device::cpu::value) {
    throw InputError("the array must be in host memory or on an NVIDIA GPU");
  }
  return view;
}

nb::ndarray<nb::numpy, double> to_numpy(std::vector<double> values) {
  auto* held = new std::vector<double>(std::move(values));
  const nb::capsule owner(
      held, [](void* vector) noexcept { delete static_cast<std::vector<double>*>(vector); });
  return {held->data(), {held->size()}, owner};
}

void bind_matrix(nb::module_& module) {
  const auto unlocked = nb::call_guard<nb::gil_scoped_release>();
  nb::class_<PythonMatrix>(module, "Matrix")
      .def_static(
          "dense", [](const AnyArray& array) { return PythonMatrix{view_of(array), {array}}; },
          nb::arg().noconvert())
      .def_static("sparse",
                  [](const AnyArray& values, const InArray<std::int32_t>& indices,
                     const InArray<Index>& starts, Index columns) {
                    MatrixView view = view_of(values);
                    const Index rows = static_cast<Index>(starts.size()) - 1;
                    if (rows < 0 || view.stride != 1 ||
                        starts.data()[rows] >
                            std::min<Index>(view.rows, static_cast<Index>(indices.size())))
                      throw InputError("the sparse matrix's arrays do not fit together");
                    view = {view.data, view.precision, rows,          columns, Layout::sparse_rows,
                            0,         starts.data(),  indices.data()};
                    return PythonMatrix{view, {values, AnyArray(indices), AnyArray(starts)}};
                  })
      .def_prop_ro("rows", [](const PythonMatrix& x) { return x.view.rows; })
      .def_prop_ro("columns", [](const PythonMatrix& x) { return x.view.columns; })
      .def(
          "write_margins",
          [](const PythonMatrix& x, const InArray<double>& models, const OutArray& out,
             const std::string& device, std::optional<int> threads) {
            write_margins(x.view, span_of(models), span_of(out),
                          {.device = Device::parse(device), .threads = threads});
          },
          nb::arg(), nb::arg().noconvert(), nb::arg(), nb::arg().none(), unlocked);
  module.def(
      "write_probabilities",
      [](const InArray<double>& margins, Index classes, const OutArray& out,
         std::optional<int> threads) {
        write_probabilities(span_of(margins), classes, span_of(out), threads);
      },
      nb::arg(), nb::arg(), nb::arg().noconvert(), nb::arg().none(), unlocked);
}

}  // namespace fastlogit::python
