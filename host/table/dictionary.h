#pragma once

#include <tsl/robin_map.h>

#include <cstring>
#include <memory_resource>
#include <string_view>
#include <vector>

#include "table/origin.h"

namespace fastlogit {

/// Numbers the distinct texts of one column in the order in which they come.
class Dictionary {
 public:
  struct Word {
    std::string_view text;
    Index count = 0;
    const Origin* origin = nullptr;
    Index line = 0;  ///< Where it first is.
  };

  Dictionary() { codes_.max_load_factor(0.7F); }

  /// The code of `text`, whose count then grows; or -1 if it is new.
  int count(std::string_view text, Index times = 1) {
    const auto found = codes_.find(Key(text));
    if (found == codes_.end()) return -1;
    words_[found->second].count += times;
    return found->second;
  }

  /// The code of `word.text`, which is copied if it is new. The counts add up.
  int add(const Word& word);

  [[nodiscard]] const std::vector<Word>& words() const { return words_; }
  [[nodiscard]] int size() const { return static_cast<int>(words_.size()); }
  [[nodiscard]] Index bytes() const { return bytes_; }

 private:
  /// Most levels are short. Up to 16 bytes lie whole in `front` and `back`, so that hashing and
  /// comparing them takes no loop and no call.
  struct Key {
    explicit Key(std::string_view all) : text(all) {
      const std::size_t size = all.size();
      const auto load = [&]<class T>(T part) {
        std::memcpy(&part, all.data(), sizeof part);
        front = part;
        std::memcpy(&part, all.data() + size - sizeof part, sizeof part);
        back = part;
      };
      if (size >= 8) {
        load(std::uint64_t{});
      } else if (size >= 4) {
        load(std::uint32_t{});
      } else if (size > 0) {
        load(std::uint8_t{});
        front = front << 8 | static_cast<unsigned char>(all[size / 2]);
      }
    }
    bool operator==(const Key& other) const {
      return front == other.front && back == other.back && text.size() == other.text.size() &&
             (text.size() <= 16 || text == other.text);
    }

    std::string_view text;
    std::uint64_t front = 0;
    std::uint64_t back = 0;
  };

  struct Hash {
    std::size_t operator()(const Key& key) const {
      if (key.text.size() > 16) return std::hash<std::string_view>()(key.text);
      const auto fold = [](__uint128_t wide) {
        return static_cast<std::uint64_t>(wide ^ wide >> 64);
      };
      constexpr __uint128_t kOdd = 0x9E3779B97F4A7C15;
      return fold(kOdd * (fold(kOdd * (key.front + key.text.size())) ^ key.back));
    }
  };

  std::pmr::monotonic_buffer_resource texts_;
  tsl::robin_map<Key, int, Hash> codes_{64};
  std::vector<Word> words_;
  Index bytes_ = 0;
};

}  // namespace fastlogit
