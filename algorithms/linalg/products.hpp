#pragma once

#include <lacuna/linalg/matrix.hpp>

// Every matrix-matrix product goes through these, so that the kernels are compiled and tuned once.
// They use the calling thread's OpenMP team when the work is large enough.
namespace lacuna {

enum class Op { kPlain, kTransposed };

/// out = alpha op(a) op(b) + beta out. With beta = 0, `out` is not read. It must not overlap the inputs.
void multiply(const MatrixIn& a, Op a_op, const MatrixIn& b, Op b_op, MatrixOut out, double alpha = 1,
              double beta = 0);
void multiply(const MatrixInOf<float>& a, Op a_op, const MatrixInOf<float>& b, Op b_op,
              MatrixOutOf<float> out, float alpha = 1, float beta = 0);

Matrix product(const MatrixIn& a, const MatrixIn& b);     ///< a b
Matrix product_tn(const MatrixIn& a, const MatrixIn& b);  ///< a' b
Matrix product_nt(const MatrixIn& a, const MatrixIn& b);  ///< a b'

Matrix column_gram(const MatrixIn& a);  ///< a' a, both triangles
Matrix row_gram(const MatrixIn& a);     ///< a a', both triangles

}  // namespace lacuna
