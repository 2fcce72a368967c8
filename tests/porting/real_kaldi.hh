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
            if (field[mark] == '>') {
                outputs.push_back(field.substr(0, mark));
            } else {
                inputs += '\t' + field;
                variables[field.substr(0, mark)] = parse(field.substr(mark + 1));
            }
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
            const auto &[type, rank, values] = variables.at(key);
            out << '\t' << key << '>' << type;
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
