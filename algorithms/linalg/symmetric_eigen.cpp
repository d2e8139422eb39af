#include <algorithm>
#include <cmath>
#include <lacuna/linalg/factorizations.hpp>
#include <lacuna/linalg/gemm.hpp>
#include <lacuna/linalg/simd.hpp>
#include <limits>
#include <numeric>
#include <vector>

// Householder reduction and the implicit QR algorithm (Golub and Van Loan, section 8.3). Unlike Eigen's
// solver it records the rotations and replays them on the wanted vectors alone, in registers, so that a
// few vectors cost little more than the values. benchmarks/ times the two side by side.
namespace lacuna {
namespace {

constexpr Index kLanes = simd::kWidth<double>;

/// Q' A Q is tridiagonal, where Q is the product of the reflections I - v v', one in each column.
struct Tridiagonal {
  Matrix reflectors;
  Vector diagonal;
  Vector beside;  ///< beside[i] joins i and i + 1.
};

/// Subtracts v w' + w v' from the leading `size` columns of `a`, and multiplies them by `next`, in one pass.
/// Only the upper triangle is kept, rounded up to whole packets.
void update_and_multiply(Matrix& a, Index size, const Vector& v, const Vector& w, const Vector& next,
                         Vector& out) {
  out.setZero();
  for (Index first = 0; first < size; first += kLanes) {
    for (Index j = first; j < std::min(first + kLanes, size); ++j) {
      double* column = &a(0, j);
      const auto minus_v = simd::broadcast(-v[j]);
      const auto minus_w = simd::broadcast(-w[j]);
      const auto weight = simd::broadcast(next[j]);
      const auto update = [&](Index i) {
        const auto entries = simd::pmadd(simd::load(&v[i]), minus_w,
                                         simd::pmadd(simd::load(&w[i]), minus_v, simd::load(column + i)));
        simd::store(column + i, entries);
        simd::store(&out[i], simd::pmadd(entries, weight, simd::load(&out[i])));
        return entries;
      };
      auto mirrored = simd::broadcast(0.0);
      for (Index i = 0; i < first; i += kLanes)
        mirrored = simd::pmadd(update(i), simd::load(&next[i]), mirrored);
      update(first);
      a(a.rows() - 1, j) = Eigen::internal::predux(mirrored);
    }
  }
  out.head(size) += a.row(a.rows() - 1).head(size).transpose();
}

Tridiagonal tridiagonalize(const MatrixIn& symmetric, double scale) {
  const Index n = symmetric.rows();
  const Index padded = simd::packets_for<double>(n) * kLanes;
  // A spare packet of rows serves as scratch, and keeps the columns out of each other's cache sets.
  Tridiagonal result{Matrix::Zero(padded + kLanes, n), Vector(n), Vector::Zero(n)};
  Matrix& a = result.reflectors;
  a.topRows(n) = symmetric / scale;
  Vector v = Vector::Zero(padded);
  Vector w = v;
  Vector next = v;
  Vector image = v;
  for (Index k = n - 1; k >= 0; --k) {
    auto column = a.col(k).head(k + 1);
    column -= w[k] * v.head(k + 1) + v[k] * w.head(k + 1);
    result.diagonal[k] = column[k];
    if (k == 0) break;
    const double norm = std::copysign(column.head(k).norm(), column[k - 1]);
    result.beside[k - 1] = -norm;
    column[k - 1] += norm;
    column.head(k) *= std::abs(norm) > 1e-100 ? 1 / std::sqrt(norm * column[k - 1]) : 0;
    next.setZero();
    next.head(k) = column.head(k);
    update_and_multiply(a, k, v, w, next, image);
    v.swap(next);
    w.setZero();
    w.head(k) = image.head(k) - 0.5 * image.head(k).dot(v.head(k)) * v.head(k);
  }
  return result;
}

struct Rotation {
  double cosine;
  double sine;
};

/// The rotations of one QR step act on rows (first, first + 1) up to (last - 1, last).
struct Sweep {
  Index first;
  Index last;
};

struct RotationLog {
  std::vector<Sweep> sweeps;
  std::vector<Rotation> rotations;
};

/// One implicit QR step with Wilkinson's shift.
void qr_step(Vector& d, Vector& e, Sweep sweep, std::vector<Rotation>& rotations) {
  const double half_gap = (d[sweep.last - 1] - d[sweep.last]) / 2;
  const double corner = e[sweep.last - 1] * e[sweep.last - 1];
  double g = d[sweep.first] - d[sweep.last] +
             corner / (half_gap + std::copysign(std::sqrt(half_gap * half_gap + corner), half_gap));
  double c = 1;
  double s = 1;
  double p = 0;
  for (Index i = sweep.first; i < sweep.last; ++i) {
    const double f = s * e[i];
    const double b = c * e[i];
    const double square = f * f + g * g;
    const double radius = std::sqrt(square);
    // The root and the division run side by side: their latency is the cost of the whole step.
    const double inverse = radius * (1 / square);
    if (i > sweep.first) e[i - 1] = radius;
    c = square > 1e-300 ? g * inverse : 1;
    s = square > 1e-300 ? f * inverse : 0;
    const double top = d[i] - p;
    const double r = (d[i + 1] - top) * s + 2 * c * b;
    p = s * r;
    d[i] = top + p;
    g = c * r - b;
    rotations.push_back({c, s});
  }
  d[sweep.last] -= p;
  e[sweep.last - 1] = g;
}

/// Leaves the eigenvalues in `d`.
RotationLog diagonalize(Vector& d, Vector& e) {
  constexpr double kEpsilon = std::numeric_limits<double>::epsilon() / 2;
  const auto negligible = [&](Index i) {
    return std::abs(e[i]) <= kEpsilon * (std::abs(d[i]) + std::abs(d[i + 1]) + 1e-4);
  };
  RotationLog log;
  log.rotations.reserve(d.size() * d.size());
  for (Index last = d.size() - 1; last > 0 && std::ssize(log.sweeps) < 60 * d.size();) {
    Index first = last;
    while (first > 0 && !negligible(first - 1)) --first;
    if (first > 0) e[first - 1] = 0;
    if (first == last) {
      --last;
      continue;
    }
    log.sweeps.push_back({first, last});
    qr_step(d, e, log.sweeps.back(), log.rotations);
  }
  return log;
}

/// Turns unit vectors into eigenvectors. `rows` holds one row of Width packets after another.
template <Index Width>
void replay(const Tridiagonal& reduced, const RotationLog& log, double* rows) {
  const auto at = [&](Index row, Index packet) { return rows + (row * Width + packet) * kLanes; };
  simd::Packets<double, Width> carried;
  auto rotation = log.rotations.rbegin();
  for (auto sweep = log.sweeps.rbegin(); sweep != log.sweeps.rend(); ++sweep) {
    const Sweep span = *sweep;
    for (Index v = 0; v < Width; ++v) carried[v] = simd::load(at(span.last, v));
    for (Index i = span.last - 1; i >= span.first; --i, ++rotation) {
      const auto c = simd::broadcast(rotation->cosine);
      const auto s = simd::broadcast(rotation->sine);
      const auto minus_s = simd::broadcast(-rotation->sine);
      for (Index v = 0; v < Width; ++v) {
        const auto upper = simd::load(at(i, v));
        simd::store(at(i + 1, v), simd::pmadd(c, carried[v], simd::pmul(s, upper)));
        carried[v] = simd::pmadd(minus_s, carried[v], simd::pmul(c, upper));
      }
    }
    for (Index v = 0; v < Width; ++v) simd::store(at(span.first, v), carried[v]);
  }
  for (Index k = 1; k < reduced.diagonal.size(); ++k) {
    const double* reflector = &reduced.reflectors(0, k);
    for (Index v = 0; v < Width; ++v) carried[v] = simd::broadcast(0.0);
    for (Index i = 0; i < k; ++i) {
      const auto weight = simd::broadcast(-reflector[i]);
      for (Index v = 0; v < Width; ++v) carried[v] = simd::pmadd(weight, simd::load(at(i, v)), carried[v]);
    }
    for (Index i = 0; i < k; ++i) {
      const auto weight = simd::broadcast(reflector[i]);
      for (Index v = 0; v < Width; ++v)
        simd::store(at(i, v), simd::pmadd(weight, carried[v], simd::load(at(i, v))));
    }
  }
}

Matrix eigenvectors(const Tridiagonal& reduced, const RotationLog& log, std::span<const Index> wanted) {
  static constexpr std::array kReplays = {&replay<1>, &replay<2>, &replay<3>, &replay<4>, &replay<5>};
  const Index n = reduced.diagonal.size();
  const Index count = std::ssize(wanted);
  const Index packets = simd::packets_for<double>(count);
  const Index groups = (packets + std::ssize(kReplays) - 1) / std::ssize(kReplays);
  Matrix vectors(n, count);
#pragma omp parallel for schedule(static) if (groups > 1 && n * n * count > 4 * kParallelWork)
  for (Index group = 0; group < groups; ++group) {
    const Index first = packets * group / groups * kLanes;
    const Index width = packets * (group + 1) / groups * kLanes - first;
    const Index used = std::min(width, count - first);
    Matrix rows = Matrix::Zero(width, n);
    for (Index j = 0; j < used; ++j) rows(j, wanted[first + j]) = 1;
    kReplays[width / kLanes - 1](reduced, log, rows.data());
    vectors.middleCols(first, used) = rows.topRows(used).transpose();
  }
  return vectors;
}

/// All the values, with vectors for the first `count` of those above `floor`.
Eigenpairs decompose(const MatrixIn& symmetric, Index count, double floor) {
  const Index n = symmetric.rows();
  count = std::min(count, n);
  if ((symmetric * 0).sum() != 0) {
    return {Vector::Constant(n, std::nan("")), Matrix::Constant(n, count, std::nan(""))};
  }
  const double largest = n == 0 ? 0 : symmetric.cwiseAbs().maxCoeff();
  const double scale = largest > 0 ? largest : 1;
  Tridiagonal reduced = tridiagonalize(symmetric, scale);
  const RotationLog log = diagonalize(reduced.diagonal, reduced.beside);
  std::vector<Index> order(n);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater<>(), [&](Index i) { return reduced.diagonal[i]; });
  Vector values(n);
  for (Index k = 0; k < n; ++k) values[k] = scale * reduced.diagonal[order[k]];
  while (count > 0 && values[count - 1] <= floor) --count;
  return {std::move(values), eigenvectors(reduced, log, std::span(order).first(count))};
}

Eigenpairs with_vectors_only(Eigenpairs pairs) {
  pairs.values.conservativeResize(pairs.vectors.cols());
  return pairs;
}

}  // namespace

Eigenpairs leading_eigenpairs(const MatrixIn& symmetric, Index count) {
  return with_vectors_only(decompose(symmetric, count, -std::numeric_limits<double>::infinity()));
}

Eigenpairs eigenpairs_above(const MatrixIn& symmetric, double floor) {
  return with_vectors_only(decompose(symmetric, symmetric.rows(), floor));
}

Vector eigenvalues(const MatrixIn& symmetric) { return decompose(symmetric, 0, 0).values; }

}  // namespace lacuna
