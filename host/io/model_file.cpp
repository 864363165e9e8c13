// The model file. docs/files.md describes it.
#include <format>

#include "core/text.h"
#include "io/checkpoint_file.h"
#include "io/container.h"
#include "io/model_file.h"
#include "table/model_check.h"

namespace fastlogit {
namespace {

constexpr std::string_view kModelFormat = "fastlogit-model";
constexpr int kModelVersion = 1;

}  // namespace

/// The file counts columns from 1, as users do.
TableShape table_from(const Json& json) {
  TableShape table{.named = field<bool>(json, "named"),
                   .columns = count_field(json, "columns"),
                   .missing = named_field<Missing>(json, "missing"),
                   .letter_case = named_field<LetterCase>(json, "letter_case")};
  if (json.contains("label_column")) table.label_column = count_field(json, "label_column") - 1;
  if (json.contains("label_name")) table.label_name = field<std::string>(json, "label_name");
  if (json.contains("index_base")) table.index_base = count_field(json, "index_base");
  if (!member(json, "inputs").is_array()) throw InputError("\"inputs\" is not a list");
  for (const Json& entry : json["inputs"]) {
    InputColumn& input = table.inputs.emplace_back(
        InputColumn{field<std::string>(entry, "name"), count_field(entry, "column") - 1});
    if (entry.contains("mean")) input.mean = field<double>(entry, "mean");
    if (entry.contains("levels")) input.levels = field<std::vector<std::string>>(entry, "levels");
    input.baseline = entry.contains("baseline") && field<bool>(entry, "baseline");
    input.marks_missing = entry.contains("marks_missing") && field<bool>(entry, "marks_missing");
  }
  return table;
}

OrderedJson json_of(const TableShape& table) {
  OrderedJson json = {{"named", table.named}, {"columns", table.columns}};
  if (table.label_column) json["label_column"] = *table.label_column + 1;
  if (table.label_name) json["label_name"] = *table.label_name;
  if (table.index_base) json["index_base"] = *table.index_base;
  json["missing"] = name_of(table.missing);
  json["letter_case"] = name_of(table.letter_case);
  OrderedJson& inputs = json["inputs"] = OrderedJson::array();
  for (const InputColumn& input : table.inputs) {
    OrderedJson entry = {{"name", input.name}, {"column", input.position + 1}};
    if (input.mean) entry["mean"] = *input.mean;
    if (input.is_category()) entry["levels"] = input.levels;
    if (input.baseline) entry["baseline"] = true;
    if (input.marks_missing) entry["marks_missing"] = true;
    inputs.push_back(std::move(entry));
  }
  return json;
}

Model model_from(const Json& json) {
  require_format(json, kModelFormat, kModelVersion);
  Model model{named_field<Loss>(json, "loss"),
              field<std::vector<std::string>>(json, "classes"),
              field<std::vector<std::string>>(json, "features"),
              field<std::vector<std::vector<double>>>(json, "coefficients"),
              field<std::vector<double>>(json, "intercepts"),
              table_from(member(json, "table")),
              json.contains("status") && json["status"] == name_of(Status::interrupted)};
  check_model(model);
  return model;
}

OrderedJson json_of(const Model& model) {
  check_model(model);
  OrderedJson json = {{"format", kModelFormat}, {"version", kModelVersion}};
  if (model.interrupted) json["status"] = name_of(Status::interrupted);
  json["loss"] = name_of(model.loss);
  // Adding a key copies the values before it, so the keys come first.
  for (const char* key : {"classes", "features", "coefficients", "intercepts", "table"}) json[key];
  json["classes"] = model.classes;
  json["features"] = model.features;
  json["coefficients"] = model.coefficients;
  json["intercepts"] = model.intercepts;
  json["table"] = json_of(model.table);
  return json;
}

Model load_model(const std::string& path) {
  Input input = Input::open(path);
  if (is_container(input)) return read_checkpoint(input).model;
  const WholeFile file = input.whole();
  try {
    return model_from(parse_json(file.bytes));
  } catch (const InputError& error) {
    throw InputError(
        std::format("{}: not a valid model: {}", input.name(), printable(error.what())));
  }
}

std::string serialize_model(const Model& model) { return json_of(model).dump(2) + "\n"; }

void save_model(const Model& model, const std::string& path) {
  write_file(path, serialize_model(model));
}

}  // namespace fastlogit
