#include <lacuna/linalg/packed.hpp>

namespace lacuna::packed {
namespace {

/// Calls `body(first, count)` on blocks of rows that stay in the cache while they are transposed.
template <typename Body>
void for_row_blocks(Index rows, Index columns, const Body& body) {
  constexpr Index kBlock = 64;
#pragma omp parallel for schedule(static) if (rows * columns > 20'000)
  for (Index first = 0; first < rows; first += kBlock) body(first, std::min(kBlock, rows - first));
}

}  // namespace

Rows::Rows(Index rows, Index columns)
    : rows_(rows), columns_(columns), packs_(packs_for(columns)), values_(rows * packs_ * kLanes) {
  for_row_blocks(rows, columns,
                 [&](Index first, Index count) { std::fill(numbers(first), numbers(first + count), 0.0); });
}

Rows::Rows(const MatrixIn& matrix) : Rows(matrix.rows(), matrix.cols()) {
  for_row_blocks(rows_, columns_, [&](Index first, Index count) {
    transposed().middleCols(first, count) = matrix.middleRows(first, count).transpose();
  });
}

Matrix Rows::matrix() const { return total({this, 1}); }

Matrix total(std::span<const Rows> parts) {
  Matrix sum(parts[0].rows(), parts[0].columns());
  for_row_blocks(sum.rows(), sum.cols(), [&](Index first, Index count) {
    auto block = sum.middleRows(first, count);
    block = parts[0].transposed().middleCols(first, count).transpose();
    for (const Rows& part : parts.subspan(1)) block += part.transposed().middleCols(first, count).transpose();
  });
  return sum;
}

}  // namespace lacuna::packed
