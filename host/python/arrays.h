// From Python's arrays to views, and back.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include "fastlogit/dataset.h"

namespace fastlogit::python {

namespace nb = nanobind;

using AnyArray = nb::ndarray<nb::ro>;
template <class T>
using InArray = nb::ndarray<const T, nb::c_contig, nb::device::cpu>;
using OutArray = nb::ndarray<double, nb::c_contig, nb::device::cpu>;

/// A view, with the arrays that it borrows.
struct PythonMatrix {
  MatrixView view;
  std::vector<AnyArray> owners;
};

/// A vector is one column. Throws InputError if its type or its strides would need a copy.
MatrixView view_of(const AnyArray& array);

template <class Array>
auto span_of(const Array& array) {
  return std::span(array.data(), array.size());
}

nb::ndarray<nb::numpy, double> to_numpy(std::vector<double> values);

void bind_matrix(nb::module_& module);
void bind_training(nb::module_& module);
void bind_model(nb::module_& module);

}  // namespace fastlogit::python
