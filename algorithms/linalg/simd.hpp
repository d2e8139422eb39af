#pragma once

#include <Eigen/Core>
#include <lacuna/core/tensor.hpp>

// Eigen's portable vector registers, for the few kernels that keep their operands in them.
namespace lacuna::simd {

template <typename Scalar>
using Packet = typename Eigen::internal::packet_traits<Scalar>::type;

template <typename Scalar>
inline constexpr Index kWidth = Eigen::internal::packet_traits<Scalar>::size;

#if defined(EIGEN_VECTORIZE_AVX512) || defined(__aarch64__)
inline constexpr Index kRegisters = 32;
#else
inline constexpr Index kRegisters = 16;
#endif

template <typename Scalar>
Packet<Scalar> load(const Scalar* from) {
  return Eigen::internal::ploadu<Packet<Scalar>>(from);
}

template <typename Scalar>
Packet<Scalar> broadcast(Scalar value) {
  return Eigen::internal::pset1<Packet<Scalar>>(value);
}

template <typename Scalar>
void store(Scalar* to, const Packet<Scalar>& packet) {
  Eigen::internal::pstoreu(to, packet);
}

using Eigen::internal::pmadd;
using Eigen::internal::pmul;

/// Several registers.
template <typename Scalar, Index Count>
struct Packets {
  Packet<Scalar>& operator[](Index k) { return packets[k]; }
  // std::array would drop the vector type's attributes.
  Packet<Scalar> packets[Count];  // NOLINT(modernize-avoid-c-arrays)
};

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wignored-attributes"  // Eigen names its packets this way itself.
/// As many registers as each has lanes, for Eigen's ptranspose.
template <typename Scalar>
struct Square : Eigen::internal::PacketBlock<Packet<Scalar>, kWidth<Scalar>> {};
#pragma GCC diagnostic pop

/// Whole packets needed for `count` numbers.
template <typename Scalar>
constexpr Index packets_for(Index count) {
  return (count + kWidth<Scalar> - 1) / kWidth<Scalar>;
}

}  // namespace lacuna::simd
