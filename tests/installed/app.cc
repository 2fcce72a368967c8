// y = max(x x' - 20, 0) in C++, where an array takes the place of TDM_LIST.
#include <array>
#include <cstdlib>
#include <iostream>
#include <tandem/tandem.h>

static void check(tdm_status status)
{
    if (status != TDM_OK) {
        std::cerr << tdm_last_error() << '\n';
        std::exit(status);
    }
}

int main()
{
    tdm_context *ctx = nullptr;
    check(tdm_open(&ctx, nullptr, nullptr));

    const std::array<float, 6> values{{1, 2, 3, 4, 5, 6}};
    const tdm_tensor x = tdm_matrix(ctx, TDM_F32, 2, 3);
    check(tdm_write(x, values.data(), sizeof values));

    const tdm_tensor y = tdm_matrix(ctx, TDM_F32, 2, 2);
    const std::array<tdm_tensor, 2> inputs{{y, tdm_scalar(20)}};
    check(tdm_gemm(y, 1, x, tdm_transpose(x), 0));
    check(tdm_eval(y, "maximum(a - b, 0)", inputs.size(), inputs.data()));

    std::array<float, 4> result{};
    check(tdm_read(result.data(), sizeof result, y));
    std::cout << result[0] << ' ' << result[1] << ' ' << result[2] << ' ' << result[3] << '\n';
    tdm_close(ctx);
}
