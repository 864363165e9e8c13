#include "emulation/queue.h"

#include <deque>
#include <map>

#include "emulation/memory.h"

namespace fastlogit::emulation {
namespace {

std::map<cudaStream_t, std::deque<std::pair<std::uint64_t, std::function<void()>>>> waiting;
std::uint64_t queued = 0;

}  // namespace

void queue_work(cudaStream_t stream, std::function<void()> work) {
  waiting[stream].emplace_back(queued++, std::move(work));
}

std::uint64_t queued_work() { return queued; }

void run_queue(cudaStream_t stream, std::uint64_t until) {
  const auto found = waiting.find(stream);
  if (found == waiting.end()) return;
  const DeviceAccess access;
  auto& queue = found->second;
  for (; !queue.empty() && queue.front().first < until; queue.pop_front()) queue.front().second();
  if (queue.empty()) waiting.erase(found);
}

void run_all_queues() {
  while (!waiting.empty()) run_queue(waiting.begin()->first);
}

}  // namespace fastlogit::emulation
