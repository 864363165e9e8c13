// Holds the reader to libcsv, an independent parser, wherever the pieces are cut.
#include <csv.h>

#include "core/random.h"
#include "io/number_parser.h"
#include "support/tables.h"

namespace fastlogit {
namespace {

using Scanning = Tables;

std::vector<std::string> fields_by_libcsv(const std::string& text, char separator) {
  std::vector<std::string> fields;
  const auto field = [](void* bytes, std::size_t size, void* all) {
    static_cast<std::vector<std::string>*>(all)->emplace_back(static_cast<char*>(bytes), size);
  };
  csv_parser parser{};
  csv_init(&parser, 0);
  csv_set_delim(&parser, separator);
  csv_parse(&parser, text.data(), text.size(), field, nullptr, &fields);
  csv_fini(&parser, field, nullptr, &fields);
  csv_free(&parser);
  return fields;
}

std::string random_field(Random& random, char separator) {
  const std::string alphabet = std::string("ab1.\"\n\r #") + separator;
  const bool quoted = random.below(2) == 0;
  std::string field = "x";
  // Outside quotes, a quote is an ordinary character.
  for (Index n = random.below(5); n > 0; --n) {
    const char c = alphabet[random.below(quoted ? std::ssize(alphabet) : 5)];
    field.append(quoted && c == '"' ? 2 : 1, c);
  }
  if (random.below(8) == 0) return quoted ? "\"\"" : "";
  return quoted ? '"' + field + "z\"" : field;
}

TEST_F(Scanning, AgreesWithAnotherParserAtEveryCut) {
  const Model model = model_for(read("n,y\n1,0\n2,1\n"));
  for (int seed = 0; seed < 12; ++seed) {
    Random random(seed, RandomUse::check_problem);
    const char separator = ",;|"[seed % 3];
    std::string text = std::string("n") + separator + "a" + separator + "b\n";
    for (int row = 0; row < 15; ++row) {
      text += std::to_string(row) + separator + random_field(random, separator) + separator +
              std::string(random.below(2), ' ') + random_field(random, separator);
      if (row < 14 || seed % 2 == 0)
        text += std::array{"\n", "\r\n", "\r", "\n\n"}[random.below(4)];
    }
    std::vector<std::string> expected = fields_by_libcsv(text, separator);
    expected.erase(expected.begin(), expected.begin() + 3);
    const std::string path = scratch_.write("p.csv", text);
    const std::string broken = scratch_.write("broken.csv", text + "\nx,,");
    std::string first_complaint;
    for (Index bytes = 1; bytes <= std::ssize(text); ++bytes) {
      std::vector<std::string> fields;
      const BatchWork collect = [&](const Batch& batch) {
        return [&] { fields.insert(fields.end(), batch.kept.begin(), batch.kept.end()); };
      };
      const FileOptions file{
          .threads = 1 + bytes % 3, .separator = separator, .piece_bytes = bytes};
      read_in_batches(path, model, collect, {.keep = {"n", "a", "b"}}, file);
      ASSERT_EQ(fields, expected) << seed << ", " << bytes;
      const std::string message =
          refusal([&] { read_in_batches(broken, model, collect, {}, file); });
      if (bytes == 1) first_complaint = message;
      ASSERT_EQ(message, first_complaint) << seed << ", " << bytes;
    }
    EXPECT_THAT(first_complaint, testing::HasSubstr("is not a number"));
  }
}

TEST(NumberParser, AgreesWithStrtodToTheBit) {
  Random random(1, RandomUse::check_problem);
  for (int round = 0; round < 100000; ++round) {
    const std::string before = "12345678.12345678";
    std::string text = before + std::array{"", "-", "+"}[random.below(3)];
    for (const char* after : {random.below(4) == 0 ? "" : ".",
                              std::array{",", "e-3 ", ":", "/", "\xC3"}[random.below(5)]}) {
      for (Index n = random.below(1 + random.below(20)); n > 0; --n)
        text += "0123456789"[random.below(10)];
      text += after;
    }
    text.append(random.below(2) * 40, round % 2 == 0 ? ',' : '\xFF');
    char* expected_end = nullptr;
    const double expected = std::strtod(&text[before.size()], &expected_end);
    double value = 0;
    const char* end = NumberParser(text)(&text[before.size()], value);
    ASSERT_EQ(end == nullptr ? &text[before.size()] : end, expected_end) << text;
    ASSERT_EQ(std::bit_cast<std::uint64_t>(value), std::bit_cast<std::uint64_t>(expected)) << text;
  }
}

TEST_F(Scanning, NumbersAndLevelsDoNotDependOnTheCuts) {
  Random random(5, RandomUse::check_problem);
  std::string text = "a,c,y\n";
  std::vector<double> numbers;
  for (int row = 0; row < 40; ++row) {
    char number[40];
    std::snprintf(number, sizeof number, std::array{"%.17g", "\"%.3f\"", " %+.2e "}[row % 3],
                  random.uniform(-1e3, 1e3));
    numbers.push_back(std::strtod(number + (row % 3 == 1 ? 1 : 0), nullptr));
    text += number + std::string(std::array{",u,", ",\"v\nw\",", ",5\",", ",,"}[random.below(4)]) +
            "01"[row % 2] + "\n";
  }
  const Dataset whole = read(text);
  for (Index i = 0; i < 40; ++i) EXPECT_EQ(whole.x.at(i, 0), numbers[i]);
  for (Index bytes = 1; bytes <= std::ssize(text); ++bytes) {
    const Dataset cut = read(text, {}, {.threads = 2, .piece_bytes = bytes});
    ASSERT_EQ(cells_of(cut), cells_of(whole)) << bytes;
    ASSERT_EQ(cut.table, whole.table) << bytes;
  }
}

}  // namespace
}  // namespace fastlogit
