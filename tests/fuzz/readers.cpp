#include "fuzz/readers.h"

#include <sys/mman.h>

#include <cmath>
#include <stdexcept>

#include "core/descriptor.h"
#include "fastlogit/fastlogit.h"
#include "table/model_check.h"

namespace fastlogit {
namespace {

template <class Work>
bool accepted(const Work& work) {
  try {
    work();
    return true;
  } catch (const InputError&) {
    return false;
  }
}

bool try_data(const std::string& path, const FileOptions& file, Loss loss,
              const ColumnOptions& columns) {
  Dataset data;
  if (!accepted([&] { data = read_training_data(path, loss, columns, file); })) return false;
  Dataset::borrow(data.x);  // Checks a sparse matrix's indices.
  const std::size_t rows = data.classes.size() > 2 ? data.classes.size() : 1;
  const Model model{loss,
                    data.classes,
                    data.features,
                    std::vector(rows, std::vector<double>(data.features.size())),
                    std::vector<double>(rows),
                    data.table};
  check_model(model);
  accepted([&] {
    if (read_prediction_data(path, model, file).x.columns != data.x.columns)
      throw std::logic_error("the widths differ");
  });
  return true;
}

}  // namespace

bool try_readers(std::string_view bytes) {
  const Descriptor memory(memfd_create("input", 0));
  if (write(memory.get(), bytes.data(), bytes.size()) != std::ssize(bytes))
    throw MachineError("cannot write");
  const std::string path = "/proc/self/fd/" + std::to_string(memory.get());
  const FileOptions file{.threads = 1, .piece_bytes = 1 + std::ssize(bytes) % 61};
  const bool as_classes = try_data(path, file, Loss::logistic, {});
  const bool as_numbers = try_data(
      path, {.precision = Precision::float32, .threads = 1}, Loss::squared,
      {.missing = Missing::drop, .letter_case = LetterCase::fold, .baselines = Baselines::all});
  return accepted([&] { load_model(path); }) || as_classes || as_numbers;
}

}  // namespace fastlogit
