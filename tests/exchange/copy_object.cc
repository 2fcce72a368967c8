// Copies the kinds of matrix that none of Kaldi's own programs does, through Kaldi's classes.
#include <fstream>
#include <iostream>
#include <map>
#include <string>

#include "cudamatrix/cu-matrix-lib.h"

namespace
{

template <class Matrix> void write(const Matrix &matrix, const char *path, bool binary)
{
    std::ofstream out(path);
    kaldi::InitKaldiOutputStream(out, binary);
    matrix.Write(out, binary);
}

template <class Matrix> void copy(const char *source, const char *as_binary, const char *as_text)
{
    std::ifstream in(source);
    bool binary = false;
    if (!kaldi::InitKaldiInputStream(in, &binary))
        throw std::runtime_error("the binary marker is wrong");
    Matrix matrix;
    matrix.Read(in, binary);
    write(matrix, as_binary, true);
    write(matrix, as_text, false);
}

} // namespace

int main(int argc, char **argv)
{
    try {
        const std::map<std::string, void (*)(const char *, const char *, const char *)> copiers = {
            {"sparse", copy<kaldi::SparseMatrix<float>>},
            {"packed", copy<kaldi::SpMatrix<float>>},
            {"blocks", copy<kaldi::CuBlockMatrix<float>>},
        };
        if (argc != 5 || !copiers.count(argv[1]))
            throw std::runtime_error("usage: copy_object sparse|packed|blocks IN BINARY TEXT");
        copiers.at(argv[1])(argv[2], argv[3], argv[4]);
    } catch (const std::exception &failure) {
        std::cerr << failure.what() << '\n';
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
