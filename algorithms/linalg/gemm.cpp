#include <omp.h>

#include <algorithm>
#include <array>
#include <lacuna/linalg/gemm.hpp>
#include <lacuna/linalg/simd.hpp>
#include <utility>

namespace lacuna {
namespace {

// A tile of the result stays in registers, and a block of `a` in the second-level cache.
constexpr Index kTilePackets = simd::kRegisters / 8;
constexpr Index kTileColumns = 6;
constexpr Index kBlockDepth = 256;
constexpr Index kBlockPackets = 24;

/// Copies `a` into panels one packet high, each holding its columns in a row, padded with zeros.
template <typename Scalar>
void pack_panels(Strided<const Scalar> a, Scalar* panels) {
  constexpr Index kWidth = simd::kWidth<Scalar>;
  const Index whole = a.rows / kWidth;
  const auto place = [&](Index panel, Index column) {
    return panels + (panel * a.columns + column) * kWidth;
  };
  const auto copy_slowly = [&](Index panel, Index first_column) {
    const Index height = std::min(kWidth, a.rows - panel * kWidth);
    for (Index p = first_column; p < a.columns; ++p) simd::store(place(panel, p), simd::broadcast(Scalar{0}));
    for (Index i = 0; i < height; ++i) {
      for (Index p = first_column; p < a.columns; ++p) place(panel, p)[i] = *a.at(panel * kWidth + i, p);
    }
  };
  if (a.row_stride == 1) {
    for (Index p = 0; p < a.columns; ++p) {
      for (Index panel = 0; panel < whole; ++panel)
        simd::store(place(panel, p), simd::load(a.at(panel * kWidth, p)));
    }
    if (whole * kWidth < a.rows) copy_slowly(whole, 0);
    return;
  }
  for (Index panel = 0; panel * kWidth < a.rows; ++panel) {
    const Index height = std::min(kWidth, a.rows - panel * kWidth);
    if (a.columns < kWidth) {
      copy_slowly(panel, 0);
      continue;
    }
    for (Index next = 0; next < a.columns; next += kWidth) {
      const Index p = std::min(next, a.columns - kWidth);
      simd::Square<Scalar> square;
      for (Index i = 0; i < kWidth; ++i) {
        square.packet[i] = i < height ? simd::load(a.at(panel * kWidth + i, p)) : simd::broadcast(Scalar{0});
      }
      Eigen::internal::ptranspose(square);
      for (Index i = 0; i < kWidth; ++i) simd::store(place(panel, p + i), square.packet[i]);
    }
  }
}

/// Adds one packet to a column of `c` that is too short or too scattered for a plain store.
template <typename Scalar>
void store_part(const simd::Packet<Scalar>& packet, Scalar* to, Index count, Index stride, Scalar beta) {
  std::array<Scalar, simd::kWidth<Scalar>> lanes;
  simd::store(lanes.data(), packet);
  for (Index i = 0; i < count; ++i) to[i * stride] = beta == 0 ? lanes[i] : lanes[i] + beta * to[i * stride];
}

template <typename Scalar, Index Height, Index Columns>
void multiply_tile(const Scalar* panels, const Strided<const Scalar>& b, const Strided<Scalar>& c,
                   Scalar alpha, Scalar beta) {
  constexpr Index kWidth = simd::kWidth<Scalar>;
  simd::Packets<Scalar, Height * Columns> sums;
#pragma GCC unroll 32
  for (Index k = 0; k < Height * Columns; ++k) sums[k] = simd::broadcast(Scalar{0});
  const Index depth = b.rows;
  const Scalar* b_row = b.data;
  for (Index p = 0; p < depth; ++p, b_row += b.row_stride) {
    simd::Packets<Scalar, Height> column;
#pragma GCC unroll 8
    for (Index v = 0; v < Height; ++v) column[v] = simd::load(panels + (v * depth + p) * kWidth);
#pragma GCC unroll 8
    for (Index j = 0; j < Columns; ++j) {
      const auto factor = simd::broadcast(b_row[j * b.column_stride]);
#pragma GCC unroll 8
      for (Index v = 0; v < Height; ++v)
        sums[j * Height + v] = simd::pmadd(column[v], factor, sums[j * Height + v]);
    }
  }
  const Strided<Scalar> out = c;
  const Index whole = out.row_stride == 1 ? out.rows / kWidth : 0;
  simd::Packets<Scalar, Height * Columns> rest;
#pragma GCC unroll 8
  for (Index j = 0; j < Columns; ++j) {
#pragma GCC unroll 8
    for (Index v = 0; v < Height; ++v) {
      const auto sum = simd::pmul(sums[j * Height + v], simd::broadcast(alpha));
      Scalar* to = out.data + v * kWidth + j * out.column_stride;
      if (v >= whole) {
        rest[j * Height + v] = sum;
      } else {
        simd::store(to, beta == 0 ? sum : simd::pmadd(simd::load(to), simd::broadcast(beta), sum));
      }
    }
  }
#pragma GCC unroll 1
  for (Index v = whole; v < Height; ++v) {
    const Index count = std::min(kWidth, out.rows - v * kWidth);
#pragma GCC unroll 1
    for (Index j = 0; j < Columns; ++j)
      store_part(rest[j * Height + v], out.at(v * kWidth, j), count, out.row_stride, beta);
  }
}

template <typename Scalar, Index... Sizes>
constexpr auto tile_kernels(std::integer_sequence<Index, Sizes...> /*sizes*/) {
  return std::array{&multiply_tile<Scalar, Sizes / kTileColumns + 1, Sizes % kTileColumns + 1>...};
}

/// One packed block of `a`, whose first row is `first_row` of the whole, times `b`.
template <typename Scalar>
void multiply_block(const Scalar* panels, Strided<const Scalar> b, Strided<Scalar> c, Scalar alpha,
                    Scalar beta, bool lower, Index first_row) {
  constexpr Index kWidth = simd::kWidth<Scalar>;
  static constexpr auto kKernels =
      tile_kernels<Scalar>(std::make_integer_sequence<Index, kTilePackets * kTileColumns>());
  const Index packets = simd::packets_for<Scalar>(c.rows);
  for (Index j = 0; j < c.columns; j += kTileColumns) {
    const Index columns = std::min(kTileColumns, c.columns - j);
    for (Index v = lower ? std::max<Index>(j - first_row, 0) / kWidth : 0; v < packets;) {
      // A last tile one packet high would run at half the rate.
      const Index left = packets - v;
      const Index height = left == kTilePackets + 1 ? (left + 1) / 2 : std::min(kTilePackets, left);
      const Index rows = std::min(height * kWidth, c.rows - v * kWidth);
      kKernels[(height - 1) * kTileColumns + columns - 1](
          panels + v * b.rows * kWidth, b.middle_columns(j, columns),
          c.middle_rows(v * kWidth, rows).middle_columns(j, columns), alpha, beta);
      v += height;
    }
  }
}

/// Rough cycles for a product, to choose between it and its transpose.
template <typename Scalar>
Index gemm_cost(const Strided<const Scalar>& a, const Strided<Scalar>& c) {
  const Index packets = simd::packets_for<Scalar>(a.rows);
  const Index slow_rows = c.row_stride == 1 ? c.rows % simd::kWidth<Scalar> : c.rows;
  return packets * a.columns * (c.columns / 2 + (a.row_stride == 1 ? 2 : 6)) + slow_rows * c.columns;
}

Index even_share(Index total, Index most) {
  const Index parts = std::max<Index>((total + most - 1) / most, 1);
  return (total + parts - 1) / parts;
}

}  // namespace

template <typename Scalar>
void gemm(Strided<const Scalar> a, Strided<const Scalar> b, Strided<Scalar> c, Scalar alpha, Scalar beta,
          bool lower) {
  constexpr Index kWidth = simd::kWidth<Scalar>;
  if (!lower && gemm_cost(b.transposed(), c.transposed()) < gemm_cost(a, c)) {
    a = std::exchange(b, a.transposed()).transposed();
    c = c.transposed();
  }
  thread_local Buffer<Scalar> panels(kBlockPackets * kWidth * kBlockDepth);
  const Index block_rows = even_share(simd::packets_for<Scalar>(a.rows), kBlockPackets) * kWidth;
  const Index block_depth = std::max<Index>(even_share(a.columns, kBlockDepth), 1);
  for (Index i = 0; i < a.rows; i += block_rows) {
    const Index rows = std::min(block_rows, a.rows - i);
    for (Index p = 0; p == 0 || p < a.columns; p += block_depth) {
      const Index depth = std::min(block_depth, a.columns - p);
      pack_panels(a.middle_rows(i, rows).middle_columns(p, depth), panels.data());
      multiply_block(panels.data(), b.middle_rows(p, depth), c.middle_rows(i, rows), alpha,
                     p == 0 ? beta : Scalar{1}, lower, i);
    }
  }
}

template <typename Scalar>
void parallel_gemm(Strided<const Scalar> a, Strided<const Scalar> b, Strided<Scalar> c, Scalar alpha,
                   Scalar beta) {
  if (c.rows * c.columns * a.columns < kParallelWork || omp_get_max_threads() == 1) {
    gemm(a, b, c, alpha, beta);
    return;
  }
#pragma omp parallel
  {
    const Index total = std::max(c.rows, c.columns);
    const Index share =
        simd::packets_for<Scalar>((total - 1) / omp_get_num_threads() + 1) * simd::kWidth<Scalar>;
    const Index first = std::min(total, share * omp_get_thread_num());
    const Index count = std::min(share, total - first);
    if (c.rows > c.columns) {
      gemm(a.middle_rows(first, count), b, c.middle_rows(first, count), alpha, beta);
    } else {
      gemm(a, b.middle_columns(first, count), c.middle_columns(first, count), alpha, beta);
    }
  }
}

template void gemm(Strided<const float>, Strided<const float>, Strided<float>, float, float, bool);
template void gemm(Strided<const double>, Strided<const double>, Strided<double>, double, double, bool);
template void parallel_gemm(Strided<const float>, Strided<const float>, Strided<float>, float, float);
template void parallel_gemm(Strided<const double>, Strided<const double>, Strided<double>, double, double);

}  // namespace lacuna
