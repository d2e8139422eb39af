#include <boost/math/distributions/students_t.hpp>
#include <lacuna/analysis/statistics.hpp>
#include <map>

// A unit of its own, since Boost.Math is slow to compile.
namespace lacuna::analysis {

double student_critical_value(Index degrees_of_freedom, double tail) {
  // A comparison asks for the same few values once for each of its rows.
  thread_local std::map<std::pair<Index, double>, double> known;
  const auto [entry, is_new] = known.try_emplace({degrees_of_freedom, tail});
  if (is_new) {
    const boost::math::students_t distribution(static_cast<double>(degrees_of_freedom));
    entry->second = quantile(complement(distribution, tail));
  }
  return entry->second;
}

}  // namespace lacuna::analysis
