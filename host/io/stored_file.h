// Our binary form of a training set: the design matrix, and how the table became it.
#pragma once

#include "io/libsvm.h"
#include "io/table_file.h"

namespace fastlogit {

/// The arrays stay where the file is mapped. Only the header is checked.
Dataset read_stored(Input& input);

/// One process's rows. Throws InputError if a label, a weight or an index is out of its range.
Dataset checked_rows(Dataset data, Index first, Index end);

/// These give back the cells that the rows were made of, for a model or options that encode them
/// in another way.
std::unique_ptr<TableFile> open_stored_table(Dataset data);
std::unique_ptr<SparseFile> open_stored_libsvm(Dataset data);

}  // namespace fastlogit
