// The results are plain variables, so that TSan reports any that the pool fails to hand over.

#include "base/parallel.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <numeric>
#include <thread>
#include <vector>

namespace ht {
namespace {

constexpr size_t kThreads = 3;
constexpr double kLongJob = 1e9;

class Pool : public testing::Test {
 protected:
  void SetUp() override {
    while (threadCount() < kThreads) ASSERT_TRUE(startWorker());
  }
};

// Each chunk waits for all the others to begin, which only a thread for each can bring about.
std::vector<size_t> threadsThatMeet() {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(30);
  std::atomic<size_t> arrived = 0;
  std::vector<size_t> threads(kThreads);
  parallelFor(kThreads, kLongJob, [&](size_t chunk, size_t thread) {
    threads[chunk] = thread;
    ++arrived;
    while (arrived < kThreads && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
  });
  std::ranges::sort(threads);
  return threads;
}

TEST_F(Pool, RunsEachChunkOnce) {
  for (const size_t chunks : {0, 1, 2, 3, 7, 1000}) {
    std::vector<int> runs(chunks);
    parallelFor(chunks, kLongJob, [&](size_t chunk, size_t) { ++runs[chunk]; });
    EXPECT_EQ(runs, std::vector<int>(chunks, 1));
  }
}

TEST_F(Pool, EveryThreadTakesPartAlsoAfterSleeping) {
  for (int round = 0; round < 3; ++round) {
    EXPECT_EQ(threadsThatMeet(), (std::vector<size_t>{0, 1, 2}));
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
}

TEST_F(Pool, AShortJobStaysOnTheCaller) {
  std::vector<std::thread::id> runners(100);
  parallelFor(runners.size(), 1, [&](size_t chunk, size_t) { runners[chunk] = std::this_thread::get_id(); });
  EXPECT_EQ(std::ranges::count(runners, std::this_thread::get_id()), 100);
}

TEST_F(Pool, ARunOfShortJobsWakesTheWorkers) {
  constexpr double kShortJob = 30'000;
  threadsThatMeet();
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(30);
  while (isWorthSharing(kShortJob) && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
  for (int job = 0; job < 2; ++job) {
    EXPECT_FALSE(isWorthSharing(kShortJob));
    parallelFor(2, kShortJob, [](size_t, size_t) {});
  }
  EXPECT_TRUE(isWorthSharing(kShortJob));
}

TEST_F(Pool, JobsInARowSeeEachOthersResultsAndShareNoScratch) {
  std::vector<size_t> values(16);
  std::vector<size_t> chunksByThread(kThreads);
  size_t chunksInAll = 0;
  for (size_t job = 0; job < 2000; ++job) {
    const size_t chunks = 2 + (job % 15);
    const std::vector<size_t> before = values;
    parallelFor(chunks, kLongJob, [&](size_t chunk, size_t thread) {
      values[chunk] += job;
      ++chunksByThread[thread];
    });
    for (size_t i = 0; i < values.size(); ++i) ASSERT_EQ(values[i], before[i] + (i < chunks ? job : 0));
    chunksInAll += chunks;
  }
  EXPECT_EQ(std::reduce(chunksByThread.begin(), chunksByThread.end()), chunksInAll);
}

}  // namespace
}  // namespace ht
