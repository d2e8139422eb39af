#include <fmt/format.h>
#include <omp.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <lacuna/records/parser.hpp>
#include <lacuna/run/execute.hpp>
#include <lacuna/run/workers.hpp>
#include <lacuna/support/machine.hpp>
#include <lacuna/support/stamp.hpp>
#include <mutex>
#include <thread>
#include <utility>

namespace lacuna {

namespace {

/// Drawn by the first trial that needs it, and freed with the last.
struct SharedInstance {
  std::mutex drawing;
  std::optional<Instance> instance;
};

/// Takes the stored record, whose text is valid UTF-8 whatever the solver printed.
std::string failure_text(const std::string& record) {
  constexpr std::size_t kShown = 600;
  const Trial trial = RecordParser().parse(record).value();
  std::string printed = trial.standard_error;
  if (printed.size() > kShown) printed.erase(0, printed.find_first_of(" \n", printed.size() - kShown));
  std::string text = fmt::format("{}: {} failed on '{}', trial {}: {}", trial.experiment, trial.label,
                                 trial.problem, trial.trial, trial.note);
  if (!printed.empty()) text += "\n" + printed;
  return text;
}

/// As many as keep every core busy and fit in memory.
int default_jobs(const Schedule& schedule, int threads) {
  const double largest = std::ranges::max(schedule.pairings, {}, &Pairing::memory).memory;
  const double fitting = machine_memory() / 2 / std::max(largest, 1.0);
  const int busy = usable_cores() / threads;
  return std::max(static_cast<int>(std::min<double>(busy, fitting)), 1);
}

/// A trial's likely share of the time, so that the time left is right where problems differ in size.
double weight_of(const Schedule& schedule, const Slot& slot) {
  return static_cast<double>(entry_count(schedule.experiment.scenarios[slot.scenario].problem.shape));
}

class WorkerPool {
 public:
  WorkerPool(const Schedule& schedule, const std::vector<Slot>& slots, TrialStore& store,
             const RunOptions& options)
      : slots_(slots),
        store_(store),
        jobs_(options.jobs.value_or(default_jobs(schedule, options.threads))),
        context_{schedule, options,
                 std::make_shared<Provenance>(
                     Provenance{kBuildStamp.commit, machine_description(), kBuildStamp.build, jobs_}),
                 [this] { return stopping_.load(); }} {}

  ~WorkerPool() {
    stopping_ = true;
    for (std::thread& thread : threads_) thread.join();
  }

  WorkOutcome run(Index reused, const RunListener& listener) {
    const auto start = std::chrono::steady_clock::now();
    RunProgress progress = {context_.schedule.experiment.name, reused, reused + std::ssize(slots_)};
    listener.progress(progress);
    double weight = 0;
    for (const Slot& slot : slots_) weight += weight_of(context_.schedule, slot);
    working_ = std::min<Index>(jobs_, std::ssize(slots_));
    for (Index count = working_; count > 0; --count) threads_.emplace_back([this] { work(); });
    for (bool ended = false; !ended;) {
      std::unique_lock lock(mutex_);
      ended = idle_.wait_for(lock, std::chrono::milliseconds(100), [&] { return working_ == 0; });
      progress.done = reused + done_;
      const double share = weight_done_ / weight;
      const std::vector<std::string> notices = std::exchange(notices_, {});
      lock.unlock();
      for (const std::string& notice : notices) listener.notice(notice);
      const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start;
      if (share > 0) progress.seconds_left = spent.count() * (1 - share) / share;
      if (ended || progress.done < progress.total) listener.progress(progress);
      if (context_.options.cancelled && context_.options.cancelled()) stopping_ = true;
    }
    if (error_) std::rethrow_exception(error_);
    return {failures_, stopping_};
  }

 private:
  void work() {
    // Instances must not depend on the number of threads. A solve sets its own.
    omp_set_num_threads(1);
    std::unique_lock lock(mutex_);
    try {
      while (!stopping_ && next_ < slots_.size()) work_on_next(lock);
    } catch (...) {
      if (!lock.owns_lock()) lock.lock();
      if (!error_) error_ = std::current_exception();
      stopping_ = true;
    }
    --working_;
    idle_.notify_one();
  }

  void work_on_next(std::unique_lock<std::mutex>& lock) {
    const Slot slot = slots_[next_];
    if (next_ == 0 || slots_[next_ - 1].scenario != slot.scenario || slots_[next_ - 1].trial != slot.trial) {
      current_ = std::make_shared<SharedInstance>();
    }
    ++next_;
    const std::shared_ptr<SharedInstance> shared = current_;
    lock.unlock();

    const Experiment& experiment = context_.schedule.experiment;
    if (const std::scoped_lock drawing(shared->drawing); !shared->instance) {
      shared->instance =
          make_instance(experiment.scenarios[slot.scenario].problem, experiment.seed, slot.trial);
    }
    const Trial trial = execute_trial(context_, slot, *shared->instance);
    const std::string line = record_line(trial);

    lock.lock();
    if (stopping_) return;
    store_.add(slot, line);
    ++done_;
    weight_done_ += weight_of(context_.schedule, slot);
    constexpr Index kFailuresShown = 5;
    if (trial.status == Status::kFailed && ++failures_ <= kFailuresShown)
      notices_.push_back(failure_text(line));
  }

  const std::vector<Slot>& slots_;
  TrialStore& store_;
  int jobs_;
  TrialContext context_;
  std::atomic<bool> stopping_ = false;
  std::vector<std::thread> threads_;

  std::mutex mutex_;  ///< Guards the store and all below.
  std::condition_variable idle_;
  std::size_t next_ = 0;
  std::shared_ptr<SharedInstance> current_;
  Index working_ = 0;
  Index done_ = 0;
  double weight_done_ = 0;
  Index failures_ = 0;
  std::vector<std::string> notices_;
  std::exception_ptr error_;
};

}  // namespace

WorkOutcome work_through(const Schedule& schedule, const std::vector<Slot>& slots, Index reused,
                         TrialStore& store, const RunOptions& options, const RunListener& listener) {
  return WorkerPool(schedule, slots, store, options).run(reused, listener);
}

}  // namespace lacuna
