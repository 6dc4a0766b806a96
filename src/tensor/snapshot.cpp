#include "tensor/snapshot.h"

#include <set>
#include <utility>

namespace ht {
namespace {

// The snapshots that still share their storage, with those of one storage side by side.
auto& sharing() {
  static std::set<std::pair<const Storage*, Snapshot*>> snapshots;
  return snapshots;
}

}  // namespace

Snapshot::Snapshot(Tensor tensor) : values_(std::move(tensor)) {
  sharing().insert({values_.storage().get(), this});
}

Snapshot::~Snapshot() { sharing().erase({values_.storage().get(), this}); }

bool Snapshot::anySharesStorage() { return !sharing().empty(); }

void Snapshot::prepareWrite(const Tensor& target) {
  const Storage* storage = target.storage().get();
  auto entry = sharing().lower_bound({storage, nullptr});
  while (entry != sharing().end() && entry->first == storage) {
    Tensor& values = entry->second->values_;
    if (values.mayOverlap(target)) {
      values = values.unshared();
      entry = sharing().erase(entry);
    } else {
      ++entry;
    }
  }
}

}  // namespace ht
