// The extension's entry point, and model files.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "core/threads.h"
#include "fastlogit/fastlogit.h"
#include "io/json_fields.h"
#include "python/arrays.h"
#include "table/model_check.h"
#include "table/origin.h"

namespace fastlogit::python {

void bind_model(nb::module_& module) {
  nb::class_<Model>(module, "Model")
      .def(
          "__init__",
          [](Model* model, Index columns, const std::optional<std::vector<std::string>>& names) {
            // With no inputs, feature j is column j, and a label would come after the last.
            new (model) Model{
                .features = names ? *names : Header::unnamed(columns).names,
                .table = {
                    .named = names.has_value(), .columns = columns + 1, .label_column = columns}};
          },
          nb::arg(), nb::arg().none())
      .def_static("load", load_model)
      .def("save",
           [](Model model, const std::string& path, std::vector<std::string> classes,
              const InArray<double>& models) {
             if (static_cast<Index>(models.size()) !=
                 models_for(classes) * (std::ssize(model.features) + 1))
               throw InputError("coef_ does not match the features and the classes");
             model.classes = std::move(classes);
             model.coefficients.clear();
             model.intercepts.clear();
             set_coefficients(model, span_of(models));
             save_model(model, path);
           })
      .def_ro("classes", &Model::classes)
      .def_ro("features", &Model::features)
      .def_ro("interrupted", &Model::interrupted)
      .def_prop_ro("named", [](const Model& model) { return model.table.named; })
      .def_prop_ro(
          "models", [](const Model& model) { return to_numpy(flat_coefficients(model)); },
          nb::rv_policy::automatic)
      .def(
          "encode",
          [](const Model& model, const std::string& path, bool own_csv) {
            const FileOptions csv{.header = true,
                                  .format = FileFormat::table,
                                  .separator = ',',
                                  .decimal = DecimalMark::point,
                                  .skip = 0,
                                  .comments = false};
            return read_prediction_data(path, model, own_csv ? csv : FileOptions());
          },
          nb::call_guard<nb::gil_scoped_release>())
      .def("__getstate__", [](const Model& model) { return json_of(model).dump(); })
      .def("__setstate__", [](Model* model, const std::string& text) {
        new (model) Model(model_from(parse_json(text)));
      });
  module.def(
      "matrix_of", [](const Dataset& data) { return PythonMatrix{data.x}; },
      nb::keep_alive<0, 1>());
  module.def("notes_of", [](const Dataset& data) { return data.reading.notes; });
}

}  // namespace fastlogit::python

NB_MODULE(_core, module) {    // NOLINT(performance-unnecessary-value-param)
  using namespace fastlogit;  // NOLINT(google-build-using-namespace)
  nanobind::register_exception_translator([](const std::exception_ptr& thrown, void* /*payload*/) {
    try {
      std::rethrow_exception(thrown);
    } catch (const InputError& error) {
      PyErr_SetString(PyExc_ValueError, error.what());
    }
  });
  python::bind_matrix(module);
  python::bind_training(module);
  python::bind_model(module);
  module.attr("version") = FASTLOGIT_VERSION;
  module.def("default_threads", [] { return default_threads(); });
  module.def("devices", [] {
    std::vector<std::pair<std::string, std::string>> found;
    for (const DeviceInfo& info : list_devices()) {
      if (info.available) found.emplace_back(info.device.name(), info.description);
    }
    return found;
  });
}
