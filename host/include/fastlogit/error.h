#pragma once

#include <stdexcept>
#include <string>

#include "fastlogit/matrix.h"

#pragma GCC visibility push(default)
namespace fastlogit {

/// The base of every error that the library reports.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The data, a model file or an option is wrong. The caller can mend it.
class InputError : public Error {
 public:
  using Error::Error;
};

/// A NaN or an infinity in a matrix. `row` and `column` count from 0; the message counts from 1.
class NonFiniteValue : public InputError {
 public:
  NonFiniteValue(Index at_row, Index at_column)
      : InputError("row " + std::to_string(at_row + 1) + ", column " +
                   std::to_string(at_column + 1) +
                   ": the value is not a finite number, but NaN or infinity"),
        row(at_row),
        column(at_column) {}

  Index row;
  Index column;
};

/// The machine failed us: no usable GPU, too little memory, a full disk.
class MachineError : public Error {
 public:
  using Error::Error;
};

}  // namespace fastlogit
#pragma GCC visibility pop
