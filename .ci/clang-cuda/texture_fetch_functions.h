/* Lets clang-tidy read kernels under a CUDA that is newer than itself. Clang includes this header,
 * which CUDA no longer has, and lacks the functions below. */
template <class Word> __device__ void __stwb(Word *to, Word value);
template <class Word> __device__ void __stcs(Word *to, Word value);
template <class Word> __device__ Word __ldcs(const Word *from);
