// Copies samples from its input to its output, with what Kaldi itself gives as the expected values.
#include "real_kaldi.hh"

#include <functional>
#include <iostream>
#include <memory>

#include "matrix/compressed-matrix.h"
#include "matrix/sparse-matrix.h"

using namespace kaldi;

namespace
{

std::unique_ptr<Sample> sample;

// The recipes' names, for the sample in hand.
Mat &M(const char *key)
{
    return sample->matrix(key);
}

CuSubVector<double> V(const char *key = "V")
{
    return sample->vector(key);
}

double real(const char *key)
{
    return sample->real(key);
}

int integer(const char *key)
{
    return sample->integer(key);
}

// ---- Conversions ----

CuArray<int32> indices(const char *key)
{
    Vector<double> values(V(key));
    return CuArray<int32>(std::vector<int32>(values.Data(), values.Data() + values.Dim()));
}

std::vector<Int32Pair> pairs()
{
    std::vector<Int32Pair> all(M("K").NumRows());
    for (int i = 0; i < M("K").NumRows(); i++)
        all[i] = {int32(M("K")(i, 0)), int32(M("K")(i, 1))};
    return all;
}

template <class Pointer> CuArray<Pointer> row_addresses()
{
    std::vector<Pointer> rows;
    for (int i = 0; i < V("K").Dim(); i++) {
        int in_a = int(V("K")(i)), in_b = int(V("L")(i));
        rows.push_back(in_a >= 0   ? M("A").RowData(in_a)
                       : in_b >= 0 ? M("B").RowData(in_b)
                                   : nullptr);
    }
    return CuArray<Pointer>(rows);
}

CuBlockMatrix<double> blocks(const char *first = "B1", const char *second = "B2")
{
    return CuBlockMatrix<double>(std::vector<Mat>{M(first), M(second)});
}

template <class Packed> Packed packed(const char *key)
{
    Packed made(int(std::sqrt(2 * V(key).Dim())));
    std::copy_n(V(key).Data(), V(key).Dim(), made.Data());
    return made;
}

void set_packed(const char *key, const CuPackedMatrix<double> &from)
{
    M(key).Resize(1, from.NumRows() * (from.NumRows() + 1) / 2);
    std::copy_n(from.Data(), V(key).Dim(), V(key).Data());
}

Smat sparse(const char *key = "G")
{
    return Smat(sample->sparse(key).matrix);
}

MatrixTransposeType flag_of_g()
{
    return sample->sparse("G").flag;
}

void set_sparse(const char *key, const Smat &from)
{
    from.CopyToSmat(&sample->sparse(key).matrix);
}

using Sp = CuSpMatrix<double>;
using Tp = CuTpMatrix<double>;

// ---- Calls that take more than a line ----

template <class Action> void on_host(Action action)
{
    Matrix<double> host(M("H"));
    action(host);
    M("H") = host;
}

void add_to_element()
{
    M("C")(integer("r"), integer("c")) += real("alpha");
    sample->set("value", M("C")(integer("r"), integer("c")));
}

void copy_from_sparse()
{
    SparseMatrix<BaseFloat> narrow;
    narrow.CopyFromSmat(sample->sparse("N").matrix);
    M("C").CopyFromGeneralMat(GeneralMatrix(narrow));
}

void make_from_pairs()
{
    PairsByRow rows(integer("m"));
    for (int i = 0; i < integer("m"); i++)
        for (int e = int(V("J")(i)); e < int(V("J")(i + 1)); e++)
            rows[i].emplace_back(int(V("K")(e)), V()(e));
    set_sparse("F", Smat(HostSmat(integer("n"), rows)));
}

void multiply_and_divide()
{
    M("C").SetMatMatDivMat(M("A"), M("B"), M("D"));
    sample->allow_error(4 * FLT_EPSILON); // It works in float.
}

void find_row_max_id()
{
    CuArray<int32> ids;
    M("C").FindRowMaxId(&ids);
    std::copy_n(ids.Data(), ids.Dim(), V("K").Data());
}

void compute_objective()
{
    std::vector<MatrixElement<double>> labels;
    for (const auto &[row, column] : pairs())
        labels.push_back({row, column, V("W")(int(labels.size()))});
    double objective = 0, weight = 0;
    M("C").CompObjfAndDeriv(labels, M("Y"), &objective, &weight);
    sample->set("S", 0); // Kaldi would have aborted.
    sample->set("S1", objective);
    sample->set("S2", weight);
}

void differentiate_cross_entropy()
{
    Vec logs;
    M("C").DiffXent(indices("K"), &logs);
    V().CopyFromVec(logs);
}

void multiply_batch()
{
    auto whole = [](const char *key) { return M(key).RowRange(0, M(key).NumRows()); };
    CuSubMatrix<double> views[] = {whole("C1"), whole("C2"), whole("A1"),
                                   whole("A2"), whole("B1"), whole("B2")};
    std::vector<CuSubMatrix<double> *> c{views, views + 1}, a{views + 2, views + 3},
        b{views + 4, views + 5};
    AddMatMatBatched(real("alpha"), c, a, kNoTrans, b, kNoTrans, real("beta"));
}

void factor_packed()
{
    Tp factor(packed<Sp>("P").NumRows());
    factor.Cholesky(packed<Sp>("P"));
    set_packed("Q", factor);
}

void invert_packed()
{
    Tp triangle = packed<Tp>("P");
    triangle.Invert();
    set_packed("P", triangle);
}

void check_symmetry()
{
    try {
        Sp checked(M("A"), kTakeMeanAndCheck);
        sample->set("S", 0);
    } catch (const KaldiFatalError &) {
        sample->set("S", 1);
    }
}

void add_tp2()
{
    auto sum = packed<SpMatrix<double>>("P");
    sum.AddTp2(real("alpha"), packed<TpMatrix<double>>("Q"), kNoTrans, real("beta"));
    set_packed("P", Sp(sum));
}

void copy_blocks()
{
    CuBlockMatrix<double> made = blocks("A1", "A2");
    M("B1") = made.Block(0);
    M("B2") = made.Block(1);
}

// Decodes into C, and returns the layout of Kaldi's files, whose header has five words in memory.
template <class Code> const Code *compress(CompressedMatrix &compressed, CompressionMethod method)
{
    compressed.CopyFromMat(Matrix<float>(M("A")), method);
    M("C") = Matrix<double>(compressed);
    auto header = static_cast<const float *>(compressed.Data());
    sample->set("S1", header[1]);
    sample->set("S2", header[2]);
    return reinterpret_cast<const Code *>(header + 5);
}

template <class Code> void compress_evenly(CompressionMethod method)
{
    CompressedMatrix compressed;
    const Code *codes = compress<Code>(compressed, method);
    for (int i = 0; i < M("K").NumRows(); i++)
        for (int j = 0; j < M("K").NumCols(); j++)
            M("K")(i, j) = *codes++;
}

void compress_by_quartiles()
{
    CompressedMatrix compressed;
    const uint16 *headers = compress<uint16>(compressed, kSpeechFeature);
    auto codes = reinterpret_cast<const uint8 *>(headers + 4L * compressed.NumCols());
    for (int j = 0; j < compressed.NumCols(); j++) {
        for (int i = 0; i < 4; i++)
            M("L")(i, j) = *headers++;
        for (int i = 0; i < compressed.NumRows(); i++)
            M("K")(i, j) = *codes++;
    }
}

void compress_evenly()
{
    if (integer("value") == 255)
        compress_evenly<uint8>(kOneByteAuto);
    else
        compress_evenly<uint16>(kTwoByteAuto);
}

// An empty entry is a random fill, whose values are not meant to agree.
// clang-format off
const std::map<std::string, std::function<void()>> calls = { // NOLINT(cert-err58-cpp)
    {"Resize", [] { M("C").Resize(integer("m"), integer("n")); }},
    {"Swap (device)", [] { M("C").Swap(&M("A")); }},
    {"Swap (host)", [] { on_host([](auto &host) { M("C").Swap(&host); }); }},
    {"CuMatrix (from matrix)", [] { M("C") = Mat(M("A")); }},
    {"CuMatrix (from block)", [] { M("C") = Mat(blocks()); }},
    {"Range",
     [] { M("A") = M("C").Range(integer("r"), integer("h"), integer("c"), integer("w")); }},
    {"RowRange", [] { M("A") = M("C").RowRange(integer("r"), integer("h")); }},
    {"ColRange", [] { M("A") = M("C").ColRange(integer("c"), integer("w")); }},
    {"Row", [] { V().CopyFromVec(M("C").Row(integer("r"))); }},
    {"operator()", add_to_element},
    {"Transpose", [] { M("C").Transpose(); }},

    {"CopyFromMat (device)", [] { M("C").CopyFromMat(M("A")); }},
    {"CopyFromMat (transposed)", [] { M("C").CopyFromMat(M("A"), kTrans); }},
    {"CopyFromMat (host)", [] { on_host([](auto &host) { M("C").CopyFromMat(host); }); }},
    {"CopyToMat", [] { on_host([](auto &host) { M("C").CopyToMat(&host); }); }},
    {"CopyFromGeneralMat", copy_from_sparse},
    {"CopyRangeFromMatClamped",
     [] { M("C").CopyRangeFromMatClamped(M("A"), integer("s"), integer("s") + integer("m"),
                                         integer("p"), integer("q")); }},
    {"CopyRowsFromVec (reshape)", [] { M("C").CopyRowsFromVec(V()); }},
    {"CopyRowsFromVec (broadcast)", [] { M("C").CopyRowsFromVec(V()); }},
    {"CopyColsFromVec (reshape)", [] { M("C").CopyColsFromVec(V()); }},
    {"CopyColsFromVec (broadcast)", [] { M("C").CopyColsFromVec(V()); }},
    {"CopyColFromVec", [] { M("C").CopyColFromVec(V(), integer("c")); }},
    {"CopyRowsFromMat", [] { V("host").Vec().CopyRowsFromMat(M("C")); }},

    {"SetZero", [] { M("C").SetZero(); }},
    {"Set", [] { M("C").Set(real("value")); }},
    {"Add", [] { M("C").Add(real("value")); }},
    {"Scale", [] { M("C").Scale(real("value")); }},
    {"MulElements", [] { M("C").MulElements(M("A")); }},
    {"DivElements", [] { M("C").DivElements(M("A")); }},
    {"InvertElements", [] { M("C").InvertElements(); }},
    {"Max (elementwise)", [] { M("C").Max(M("A")); }},
    {"Min (elementwise)", [] { M("C").Min(M("A")); }},
    {"MulColsVec", [] { M("C").MulColsVec(V()); }},
    {"MulRowsVec", [] { M("C").MulRowsVec(V()); }},
    {"DivRowsVec", [] { M("C").DivRowsVec(V()); }},
    {"MulRowsGroupMat", [] { M("C").MulRowsGroupMat(M("A")); }},
    {"AddMat", [] { M("C").AddMat(real("alpha"), M("A")); }},
    {"AddMatBlocks (sum)", [] { M("C").AddMatBlocks(real("alpha"), M("A")); }},
    {"AddMatBlocks (broadcast)", [] { M("C").AddMatBlocks(real("alpha"), M("A")); }},
    {"AddVecToCols", [] { M("C").AddVecToCols(real("alpha"), V(), real("beta")); }},
    {"AddVecToRows", [] { M("C").AddVecToRows(real("alpha"), V(), real("beta")); }},
    {"AddMatMatElements",
     [] { M("C").AddMatMatElements(real("alpha"), M("A"), M("B"), real("beta")); }},
    {"SetMatMatDivMat", multiply_and_divide},
    {"EqualElementMask", [] { M("C").EqualElementMask(M("A"), &M("D")); }},
    {"Heaviside", [] { M("C").Heaviside(M("X")); }},
    {"Exp", [] { M("C").Exp(M("X")); }},
    {"ExpLimited", [] { M("C").ExpLimited(M("X"), real("low"), real("high")); }},
    {"ExpSpecial", [] { M("C").ExpSpecial(M("X")); }},
    {"Log", [] { M("C").Log(M("X")); }},
    {"Pow", [] { M("C").Pow(M("X"), real("power")); }},
    {"PowAbs", [] { M("C").PowAbs(M("X"), real("power")); }},
    {"PowAbs (with sign)", [] { M("C").PowAbs(M("X"), real("power"), true); }},
    {"Floor", [] { M("C").Floor(M("X"), real("low")); }},
    {"Ceiling", [] { M("C").Ceiling(M("X"), real("high")); }},
    {"Sigmoid", [] { M("C").Sigmoid(M("X")); }},
    {"DiffSigmoid", [] { M("C").DiffSigmoid(M("Y"), M("E")); }},
    {"Tanh", [] { M("C").Tanh(M("X")); }},
    {"DiffTanh", [] { M("C").DiffTanh(M("Y"), M("E")); }},
    {"SoftHinge", [] { M("C").SoftHinge(M("X")); }},
    {"ParametricRelu", [] { M("C").ParametricRelu(M("X"), V(), V("W")); }},
    {"DiffParametricRelu", [] { M("C").DiffParametricRelu(M("X"), M("E"), V(), V("W")); }},

    {"Sum", [] { sample->set("S", M("C").Sum()); }},
    {"Max (all)", [] { sample->set("S", M("C").Max()); }},
    {"Min (all)", [] { sample->set("S", M("C").Min()); }},
    {"Trace", [] { sample->set("S", M("C").Trace(false)); }},
    {"TraceMatMat", [] { sample->set("S", TraceMatMat(M("A"), M("B"))); }},
    {"FrobeniusNorm", [] { sample->set("S", M("C").FrobeniusNorm()); }},
    {"ApproxEqual", [] { sample->set("S", M("C").ApproxEqual(M("A"), float(real("tolerance")))); }},
    {"IsUnit", [] { sample->set("S", M("C").IsUnit(real("tolerance"))); }},
    {"FindRowMaxId", find_row_max_id},
    {"GroupMax", [] { M("C").GroupMax(M("X")); }},
    {"GroupMaxDeriv", [] { M("C").GroupMaxDeriv(M("X"), M("Y")); }},
    {"GroupPnorm", [] { M("C").GroupPnorm(M("X"), real("power")); }},
    {"DiffGroupPnorm", [] { M("C").DiffGroupPnorm(M("X"), M("Y"), M("E"), real("power")); }},
    {"AddColSumMat", [] { V().AddColSumMat(real("alpha"), M("A"), real("beta")); }},

    {"SoftMaxPerRow", [] { M("C").SoftMaxPerRow(M("X")); }},
    {"LogSoftMaxPerRow", [] { M("C").LogSoftMaxPerRow(M("X")); }},
    {"DiffSoftmaxPerRow", [] { M("C").DiffSoftmaxPerRow(M("Y"), M("E")); }},
    {"DiffLogSoftmaxPerRow", [] { M("C").DiffLogSoftmaxPerRow(M("Y"), M("E")); }},

    {"DiffXent", differentiate_cross_entropy},
    {"CompObjfAndDeriv", compute_objective},

    {"AddMatMat",
     [] { M("C").AddMatMat(real("alpha"), M("A"), kNoTrans, M("B"), kNoTrans, real("beta")); }},
    {"AddMatMatBatched", multiply_batch},
    {"AddVecVec", [] { M("C").AddVecVec(real("alpha"), V(), V("W")); }},
    {"SymAddMat2", [] { M("C").SymAddMat2(real("alpha"), M("A"), kNoTrans, real("beta")); }},
    {"AddDiagVecMat",
     [] { M("C").AddDiagVecMat(real("alpha"), V(), M("A"), kNoTrans, real("beta")); }},
    {"AddMatDiagVec",
     [] { Vec v(V()); M("C").AddMatDiagVec(real("alpha"), M("A"), kNoTrans, v, real("beta")); }},
    {"AddDiagMatMat",
     [] { V().AddDiagMatMat(real("alpha"), M("A"), kNoTrans, M("B"), kNoTrans, real("beta")); }},

    {"Cholesky", [] { M("C").Cholesky(&M("D")); }},
    {"SymInvertPosDef", [] { M("C").SymInvertPosDef(); }},
    {"TpMatrix::Cholesky", factor_packed},
    {"TpMatrix::Invert", invert_packed},

    {"AddToDiag", [] { M("C").AddToDiag(real("value")); }},
    {"SetZeroAboveDiag", [] { M("C").SetZeroAboveDiag(); }},
    {"CopyLowerToUpper", [] { M("C").CopyLowerToUpper(); }},
    {"CopyUpperToLower", [] { M("C").CopyUpperToLower(); }},
    {"CuSpMatrix", [] { set_packed("P", Sp(integer("n"))); }},
    {"CuSpMatrix::CopyFromMat (lower)", [] { set_packed("P", Sp(M("A"), kTakeLower)); }},
    {"CuSpMatrix::CopyFromMat (upper)", [] { set_packed("P", Sp(M("A"), kTakeUpper)); }},
    {"CuSpMatrix::CopyFromMat (mean)", [] { set_packed("P", Sp(M("A"), kTakeMean)); }},
    {"CuSpMatrix::CopyFromMat (check)", check_symmetry},
    {"CopyFromSp", [] { M("C").CopyFromSp(packed<Sp>("P")); }},
    {"CopyFromTp", [] { M("C").CopyFromTp(packed<Tp>("P")); }},
    {"SpMatrix::AddTp2", add_tp2},
    {"CuBlockMatrix", copy_blocks},
    {"CopyFromBlock", [] { M("C").CopyFromBlock(blocks()); }},
    {"AddMatBlock",
     [] { M("C").AddMatBlock(real("alpha"), M("A"), kNoTrans, blocks(), kNoTrans, real("beta")); }},
    {"CompressedMatrix (even steps)", [] { compress_evenly(); }},
    {"CompressedMatrix (quartiles)", compress_by_quartiles},

    {"CopyCols", [] { M("C").CopyCols(M("A"), indices("K")); }},
    {"AddCols", [] { M("C").AddCols(M("A"), indices("K")); }},
    {"CopyRows (indices)", [] { M("C").CopyRows(M("A"), indices("K")); }},
    {"CopyRows (pointers)", [] { M("C").CopyRows(row_addresses<const double *>()); }},
    {"CopyToRows", [] { M("C").CopyToRows(row_addresses<double *>()); }},
    {"AddRows (indices)", [] { M("C").AddRows(real("alpha"), M("A"), indices("K")); }},
    {"AddRows (pointers)", [] { M("C").AddRows(real("alpha"), row_addresses<const double *>()); }},
    {"MulRows", [] { M("C").MulRows(M("A"), indices("K")); }},
    {"AddToRows (indices)", [] { M("C").AddToRows(real("alpha"), indices("K"), &M("A")); }},
    {"AddToRows (pointers)", [] { M("C").AddToRows(real("alpha"), row_addresses<double *>()); }},
    {"SumColumnRanges", [] { M("C").SumColumnRanges(M("A"), CuArray<Int32Pair>(pairs())); }},
    {"AddRowRanges", [] { M("C").AddRowRanges(M("A"), CuArray<Int32Pair>(pairs())); }},
    {"AddElements",
     [] { M("C").AddElements(real("alpha"), CuArray<Int32Pair>(pairs()), V().Data()); }},
    {"AddToElements", [] { M("C").AddToElements(real("alpha"), indices("K")); }},
    {"Lookup", [] { M("C").Lookup(pairs(), V("host").Data()); }},

    {"CuSparseMatrix (from pairs)", make_from_pairs},
    {"CuSparseMatrix (from the host)", [] { set_sparse("F", sparse("N")); }},
    {"CuSparseMatrix::CopyToSmat", [] { set_sparse("N", sparse("F")); }},
    {"CuSparseMatrix (from indices)", [] { set_sparse("F", Smat(indices("K"), integer("n"))); }},
    {"CuSparseMatrix (from indices and weights)",
     [] { set_sparse("F", Smat(indices("K"), V(), integer("n"))); }},
    {"CuSparseMatrix (transpose)", [] { set_sparse("F", Smat(sparse(), kTrans)); }},
    {"CuSparseMatrix::CopyToMat", [] { sparse().CopyToMat(&M("C"), flag_of_g()); }},
    {"AddSmat", [] { M("C").AddSmat(real("alpha"), sparse(), flag_of_g()); }},
    {"AddSmatMat",
     [] { M("C").AddSmatMat(real("alpha"), sparse(), flag_of_g(), M("B"), real("beta")); }},
    {"AddMatSmat",
     [] { M("C").AddMatSmat(real("alpha"), M("A"), sparse(), flag_of_g(), real("beta")); }},

    {"SetRandn", nullptr},
    {"SetRandUniform", nullptr},
};
// clang-format on

} // namespace

int main()
{
    SetLogHandler([](const LogMessageEnvelope &, const char *) {});
    for (std::string line; std::getline(std::cin, line);) {
        if (line.find("\tpath=") != std::string::npos)
            continue; // tests/exchange/ trades files with Kaldi
        std::string name = line.substr(0, line.find('\t'));
        try {
            sample = std::make_unique<Sample>(line);
            if (const auto &call = calls.at(name)) {
                call();
                sample->print(std::cout);
            }
        } catch (const std::exception &failure) {
            std::cerr << name << ": " << failure.what() << '\n';
            return EXIT_FAILURE;
        }
    }
    return std::cout.flush() ? EXIT_SUCCESS : EXIT_FAILURE;
}
