// Kernels over fixed-width values, written as a lambda from one row's values to its result.
//
// The lambda becomes one plain loop over a chunk of rows, which the compiler can vectorize. Everything else
// is shared: constants are repeated, booleans are unpacked and packed, narrower integers (dates and decimals
// too) are widened to the lambda's, and its result is narrowed to the call's type or reported as an overflow.
//
// The lambda returns a value or a Checked one. It also runs on null rows, so no input may crash it.
#pragma once

#include <utility>
#include <vector>

#include "expression/kernels/kernel.h"

namespace croupier {

// Returns the faults of its rows, or-ed together.
using ChunkLoop = std::function<Fault(const void* const* args, void* out, int64_t rows)>;
Kernel ChunkedKernel(std::vector<int> arg_widths, int result_width, ChunkLoop loop);

template <typename F, typename Types = TypesOf<F>>
struct ValueLoop;

template <typename F, typename R, typename... In>
struct ValueLoop<F, LambdaTypes<R, In...>> {
  using Out = typename ResultValue<R>::type;

  [[gnu::always_inline]] static Fault Run(F& f, int64_t rows, Out* __restrict out,
                                          const In* __restrict... in) {
    unsigned faults = 0;
    for (int64_t i = 0; i < rows; ++i) {
      if constexpr (std::is_same_v<R, Out>) {
        out[i] = f(in[i]...);
      } else {
        const R result = f(in[i]...);
        out[i] = result.value;
        faults |= static_cast<unsigned>(result.fault);
      }
    }
    return static_cast<Fault>(faults);
  }

#ifdef __x86_64__
  [[gnu::target("avx2")]] static Fault RunWide(F& f, int64_t rows, Out* __restrict out,
                                               const In* __restrict... in) {
    return Run(f, rows, out, in...);
  }
#endif

  template <bool kWide, size_t... kIndex>
  static Fault Dispatch(F& f, const void* const* in, void* out, int64_t rows,
                        std::index_sequence<kIndex...>) {
#ifdef __x86_64__
    if constexpr (kWide) {
      if (__builtin_cpu_supports("avx2")) {
        return RunWide(f, rows, static_cast<Out*>(out), static_cast<const In*>(in[kIndex])...);
      }
    }
#endif
    return Run(f, rows, static_cast<Out*>(out), static_cast<const In*>(in[kIndex])...);
  }

  template <bool kWide>
  static Kernel Make(F f) {
    return ChunkedKernel({sizeof(In)...}, sizeof(Out),
                         [f](const void* const* in, void* out, int64_t rows) mutable {
                           return Dispatch<kWide>(f, in, out, rows, std::index_sequence_for<In...>());
                         });
  }
};

template <typename F>
Kernel ValueKernel(F f) {
  return ValueLoop<F>::template Make<false>(std::move(f));
}

// Also compiled for wider vector instructions, which are used where the processor has them.
template <typename F>
Kernel VectorKernel(F f) {
  return ValueLoop<F>::template Make<true>(std::move(f));
}

}  // namespace croupier
