# Turns a page of docs/porting/ into C. A recipe is a table's cell that is all code and ends a
# statement, or a block of C that opens with its name as a comment. A block that opens with `static`
# has functions for later recipes to call.

function declare(name, type, finder) {
    locals = locals sprintf("    %s %s = %s(\"%s\");\n", type, name, finder, name)
    results = results sprintf("set_%s(\"%s\", %s);\n", finder, name, name)
}

# Gives the code a variable for each conventional name in it.
function emit(name, code, line,    bare, words, count, i, word, seen) {
    bare = code
    gsub(/"[^"]*"|\/\*[^*]*\*\/|\.[a-z_]+/, " ", bare)
    count = split(bare, words, /[^A-Za-z0-9_]+/)
    locals = results = ""
    for (i = 1; i <= count; i++) {
        word = words[i]
        if (seen[word]++)
            continue
        if (word ~ /^[FGNZ][0-9]?$/)
            declare(word, "tdm_sparse", "sparse")
        else if (word ~ /^[A-Z][0-9]?$/)
            declare(word, "tdm_tensor", "tensor")
        else if (word ~ /^[cdghkmnpqrsw]$/)
            declare(word, "int64_t", "integer")
        else if (word in is_real)
            declare(word, "double", "real")
        else if (word ~ /^(adamax|nesterov|unit_gain)$/)
            locals = locals sprintf("    bool %s = real(\"%s\") != 0;\n", word, word)
        else if (word ~ /^(ctx|cpu|type|format|window|host|bytes|path|specifier)$/)
            locals = locals sprintf("    __typeof__(given.%s) %s = given.%s;\n", word, word, word)
    }
    printf "\nstatic void recipe_%d(void)\n{\n%s", ++recipes, locals
    printf "#line %d \"%s\"\n%s\n%s}\n", line, FILENAME, code, results
    table = table sprintf("    {\"%s\", recipe_%d},\n", name, recipes)
}

BEGIN {
    print "#include \"tests/porting/recipes.h\""
    split("alpha beta blend decay decrease epsilon high increase least low mean momentum " \
          "most multiplier power rate sigma smoothing threshold tolerance value", reals)
    for (position in reals)
        is_real[reals[position]]
}

# A row is named by its first name, and the brackets that follow that.
/^\| `/ {
    split($0, cells, / \| /)
    if (cells[2] !~ /^`[^`]*[;}]`$/)
        next
    match(cells[1], /`[^`]*`( \([^)]*\))?/)
    name = substr(cells[1], RSTART, RLENGTH)
    code = cells[2]
    gsub(/`/, "", name)
    gsub(/`/, "", code)
    gsub(/\\\|/, "|", code)
    emit(name, code, FNR)
}

/^```c$/ {
    getline heading
    first_line = FNR + 1
    for (code = ""; (getline) > 0 && $0 != "```";)
        code = code $0 "\n"
    if (heading ~ /^static /)
        printf "\n#line %d \"%s\"\n%s\n%s", first_line - 1, FILENAME, heading, code
    else
        emit(substr(heading, 4, length(heading) - 6), code, first_line)
}

END {
    printf "\nconst char library[] = \"%s\";\n", library
    printf "const porting_recipe recipes[] = {\n%s    {0},\n};\n", table
}
