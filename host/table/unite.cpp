#include "table/unite.h"

#include "core/archive.h"

namespace fastlogit {
namespace {

/// One process's findings. Places point to its origins, and texts to its own copies.
struct Findings {
  void keep(Archive& archive) {
    std::size_t count = origins.size();
    archive(count);
    for (std::size_t k = 0; k < count; ++k) {
      Origin& origin =
          archive.reading() ? *origins.emplace_back(std::make_shared<Origin>()) : *origins[k];
      archive(origin.file, origin.unit, origin.header.names, origin.header.named, origin.mark,
              origin.slots);
    }
    count = columns.size();
    archive(count);
    columns.resize(count);
    for (StagedColumn& column : columns) {
      archive(column.left_out, column.sample);
      keep(archive, column.tally);
    }
  }

  void keep(Archive& archive, const Origin*& origin) {
    auto number =
        std::ranges::find_if(origins, [&](const auto& each) { return each.get() == origin; }) -
        origins.begin();
    archive(number);
    origin = number < std::ssize(origins) ? origins[number].get() : nullptr;
  }

  void keep(Archive& archive, Tally& tally) {
    archive(tally.missing, tally.percentages, tally.currency);
    for (Place* place : {&tally.first_missing, &tally.first_unit}) {
      archive(place->line, place->column);
      keep(archive, place->origin);
    }
    int count = tally.words ? tally.words->size() : 0;
    archive(count);
    if (archive.reading() && count > 0) tally.words = std::make_unique<Dictionary>();
    for (int code = 0; code < count; ++code) {
      Dictionary::Word word = archive.reading() ? Dictionary::Word() : tally.words->words()[code];
      std::string text(word.text);
      archive(text, word.count, word.line);
      keep(archive, word.origin);
      word.text = text;
      if (archive.reading()) tally.words->add(word);
    }
  }

  std::vector<std::shared_ptr<Origin>> origins;
  std::vector<StagedColumn> columns;  ///< The inputs, and then the label.
};

}  // namespace

void unite(Staging& staging, const Cluster& cluster) {
  staging.cluster = cluster;
  staging.all_rows = cluster.sum(staging.rows());
  if (cluster.alone()) return;

  Findings own{staging.origins, std::vector<StagedColumn>(staging.inputs() + 1)};
  own.columns.back().tally = std::exchange(staging.label_tally, {});
  for (Index slot = 0; slot < staging.inputs(); ++slot) {
    StagedColumn& column = staging.columns[slot];
    own.columns[slot] = {.tally = std::exchange(column.tally, {}),
                         .left_out = column.left_out,
                         .sample = std::exchange(column.sample, {})};
  }

  const std::vector<Findings> all = gather(cluster, std::move(own));
  for (Index rank = 0; rank < std::ssize(all); ++rank) {
    const Findings& found = all[rank];
    staging.origins.insert(staging.origins.end(), found.origins.begin(), found.origins.end());
    const bool ours = rank == cluster.rank().index;
    for (Index slot = 0; slot < staging.inputs(); ++slot)
      staging.merge_column(slot, found.columns[slot], ours);
    staging.merge_labels(found.columns.back().tally, ours);
  }
}

}  // namespace fastlogit
