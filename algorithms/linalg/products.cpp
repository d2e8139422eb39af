#include <lacuna/linalg/inner_sum.hpp>
#include <lacuna/linalg/products.hpp>
#include <stdexcept>

namespace lacuna {
namespace {

template <typename Scalar>
Strided<const Scalar> operand(const MatrixInOf<Scalar>& matrix, Op op) {
  return op == Op::kPlain ? strided(matrix) : strided(matrix).transposed();
}

template <typename Scalar>
void checked_gemm(Strided<const Scalar> a, Strided<const Scalar> b, Strided<Scalar> c, Scalar alpha,
                  Scalar beta) {
  if (a.columns != b.rows || a.rows != c.rows || b.columns != c.columns) {
    throw std::logic_error("multiply: the sizes do not agree");
  }
  parallel_gemm(a, b, c, alpha, beta);
}

Matrix new_product(Strided<const double> a, Strided<const double> b) {
  Matrix result(a.rows, b.columns);
  checked_gemm(a, b, strided(result), 1.0, 0.0);
  return result;
}

Matrix gram_of_rows(Strided<const double> a) {
  const MatrixStack<double> stack{a};
  return inner_sum(stack, stack);
}

}  // namespace

void multiply(const MatrixIn& a, Op a_op, const MatrixIn& b, Op b_op, MatrixOut out, double alpha,
              double beta) {
  checked_gemm(operand(a, a_op), operand(b, b_op), strided(out), alpha, beta);
}

void multiply(const MatrixInOf<float>& a, Op a_op, const MatrixInOf<float>& b, Op b_op,
              MatrixOutOf<float> out, float alpha, float beta) {
  checked_gemm(operand(a, a_op), operand(b, b_op), strided(out), alpha, beta);
}

Matrix product(const MatrixIn& a, const MatrixIn& b) { return new_product(strided(a), strided(b)); }

Matrix product_tn(const MatrixIn& a, const MatrixIn& b) {
  return new_product(strided(a).transposed(), strided(b));
}

Matrix product_nt(const MatrixIn& a, const MatrixIn& b) {
  return new_product(strided(a), strided(b).transposed());
}

Matrix column_gram(const MatrixIn& a) { return gram_of_rows(strided(a).transposed()); }

Matrix row_gram(const MatrixIn& a) { return gram_of_rows(strided(a)); }

}  // namespace lacuna
