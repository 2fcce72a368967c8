// A sample's variables as Kaldi's own objects, in double.
#pragma once

#include <iomanip>
#include <map>
#include <sstream>
#include <string>
#include <vector>

#include "cudamatrix/cu-matrix-lib.h"

using Mat = kaldi::CuMatrix<double>;
using Vec = kaldi::CuVector<double>;
using Smat = kaldi::CuSparseMatrix<double>;
using HostSmat = kaldi::SparseMatrix<double>;
using PairsByRow = std::vector<std::vector<std::pair<int, double>>>;

// Kaldi has only CSR, so a CSC matrix is held as its transpose, with the flag that undoes that.
struct SparseVariable {
    HostSmat matrix;
    kaldi::MatrixTransposeType flag = kaldi::kNoTrans;
};

inline std::vector<double> next_vector(std::istream &parts)
{
    std::string text;
    std::getline(parts, text, '|');
    std::istringstream words(text.substr(text.find(':') + 1));
    std::vector<double> numbers;
    for (std::string word; words >> word;)
        numbers.push_back(strtod(word.c_str(), nullptr));
    return numbers;
}

// Reads the text that sparse_text.h describes.
inline SparseVariable parse_sparse(const std::string &text)
{
    auto flag = text.compare(0, 3, "csc") == 0 ? kaldi::kTrans : kaldi::kNoTrans;
    std::istringstream parts(text.substr(text.find(' ')));
    int height = 0, width = 0;
    char mark = 0;
    parts >> height >> mark >> width >> mark;
    std::vector<double> rows = next_vector(parts), cols = next_vector(parts),
                        values = next_vector(parts);
    if (flag == kaldi::kTrans) {
        std::swap(height, width);
        std::swap(rows, cols);
    }

    // The constructor would drop zeros, so the values go in after it.
    PairsByRow pairs(height);
    for (size_t e = 0; e < values.size(); e++)
        pairs.at(size_t(rows[e])).emplace_back(int(cols[e]), 1);
    HostSmat matrix(width, pairs);
    for (int i = 0, e = 0; i < height; i++)
        for (int p = 0; p < matrix.Row(i).NumElements(); p++)
            matrix.Data()[i].Data()[p].second = values[e++];
    return {matrix, flag};
}

inline void print_sparse(std::ostream &out, const HostSmat &matrix)
{
    std::ostringstream rows, cols, values;
    values.precision(out.precision());
    for (int i = 0; i < matrix.NumRows(); i++) {
        for (int p = 0; p < matrix.Row(i).NumElements(); p++) {
            rows << ' ' << i;
            cols << ' ' << matrix.Row(i).GetElement(p).first;
            values << ' ' << matrix.Row(i).GetElement(p).second;
        }
    }
    int count = matrix.NumElements();
    out << "csr " << matrix.NumRows() << 'x' << matrix.NumCols();
    out << "|i64 " << count << ':' << rows.str() << "|i64 " << count << ':' << cols.str();
    out << '|' << count << ':' << values.str();
}

class Sample
{
  public:
    // Of the expected outputs, this keeps only the names.
    explicit Sample(const std::string &line)
    {
        std::istringstream fields(line);
        std::getline(fields, inputs, '\t');
        for (std::string field; std::getline(fields, field, '\t');) {
            size_t mark = field.find_first_of("=>");
            std::string key = field.substr(0, mark), text = field.substr(mark + 1);
            if (field[mark] == '>') {
                outputs.push_back(key);
                continue;
            }
            inputs += '\t' + field;
            if (text.find('|') != std::string::npos)
                sparse_variables[key] = parse_sparse(text);
            else
                variables[key] = parse(text);
        }
    }

    Mat &matrix(const std::string &key)
    {
        return variables.at(key).values;
    }

    kaldi::CuSubVector<double> vector(const std::string &key)
    {
        return matrix(key).Row(0);
    }

    // A sparse output need not be an input.
    SparseVariable &sparse(const std::string &key)
    {
        return sparse_variables[key];
    }

    void set(const std::string &key, double value)
    {
        matrix(key).Set(value);
    }

    double real(const std::string &key)
    {
        return matrix(key)(0, 0);
    }

    int integer(const std::string &key)
    {
        return int(real(key));
    }

    void allow_error(double share)
    {
        std::ostringstream field;
        field << "\taccuracy=" << share;
        inputs += field.str();
    }

    // The same inputs, with the outputs as they now stand.
    void print(std::ostream &out) const
    {
        out << inputs << std::setprecision(17);
        for (const std::string &key : outputs) {
            out << '\t' << key << '>';
            if (sparse_variables.count(key)) {
                print_sparse(out, sparse_variables.at(key).matrix);
                continue;
            }
            const auto &[type, rank, values] = variables.at(key);
            out << type;
            if (rank == 2)
                out << values.NumRows() << 'x';
            if (rank > 0)
                out << values.NumCols() << ':';
            for (int i = 0; i < values.NumRows(); i++)
                for (int j = 0; j < values.NumCols(); j++)
                    out << ' ' << values(i, j);
        }
        out << '\n';
    }

  private:
    // A vector or a number is a matrix of one row.
    struct Variable {
        std::string type;
        int rank = 0;
        Mat values;
    };

    std::string inputs;
    std::vector<std::string> outputs;
    std::map<std::string, Variable> variables;
    std::map<std::string, SparseVariable> sparse_variables;

    static Variable parse(const std::string &text)
    {
        Variable v;
        int rows = 1, cols = 1;
        size_t colon = text.find(':');
        if (colon != std::string::npos) {
            std::string header = text.substr(0, colon);
            v.type = header.substr(0, header.find(' ') + 1);
            size_t cross = header.find('x');
            v.rank = cross == std::string::npos ? 1 : 2;
            rows = v.rank == 2 ? std::stoi(header.substr(v.type.size())) : 1;
            cols = std::stoi(header.substr(v.rank == 2 ? cross + 1 : v.type.size()));
        }
        v.values.Resize(rows, cols);
        std::istringstream words(text.substr(colon + 1));
        std::string word;
        for (int i = 0; words >> word; i++)
            v.values(i / cols, i % cols) = strtod(word.c_str(), nullptr);
        return v;
    }
};
