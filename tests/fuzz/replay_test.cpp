#include "fuzz/readers.h"
#include "support/files.h"

namespace fastlogit {
namespace {

// Files named good-… must be read. The others once broke a reader.
TEST(Corpus, NoPrefixOfAnyFileBreaksAReader) {
  int good = 0;
  for (const auto& entry :
       std::filesystem::directory_iterator(FASTLOGIT_SOURCE_DIR "/tests/fuzz/corpus")) {
    const std::string bytes = contents_of(entry.path());
    for (std::size_t size = 0; size <= bytes.size(); ++size) {
      EXPECT_NO_THROW(try_readers(bytes.substr(0, size))) << entry.path() << ", " << size;
    }
    if (!entry.path().filename().string().starts_with("good-")) continue;
    EXPECT_TRUE(try_readers(bytes)) << entry.path();
    ++good;
  }
  EXPECT_GE(good, 4);
}

}  // namespace
}  // namespace fastlogit
