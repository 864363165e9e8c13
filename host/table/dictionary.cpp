#include "table/dictionary.h"

namespace fastlogit {

int Dictionary::add(const Word& word) {
  if (const int code = count(word.text, word.count); code >= 0) return code;
  auto* copy = static_cast<char*>(texts_.allocate(word.text.size() + 1, 1));
  word.text.copy(copy, word.text.size());
  words_.push_back(word);
  words_.back().text = {copy, word.text.size()};
  bytes_ += std::ssize(word.text);
  codes_.emplace(Key(words_.back().text), size() - 1);
  return size() - 1;
}

}  // namespace fastlogit
