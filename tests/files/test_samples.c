/* Each sample as it is, as people save it, and cut short. */
#include <ctype.h>
#include <string.h>

#include "tests/files/samples.h"
#include "tests/files/suite.h"

static tdm_file_format format_of(const sample *s)
{
    const char *extension = strrchr(s->name, '.');
    return strcmp(extension, ".npy") == 0    ? TDM_NPY
           : strcmp(extension, ".mtx") == 0  ? TDM_MATRIX_MARKET
           : strcmp(extension, ".bmat") == 0 ? TDM_BMAT
                                             : TDM_KALDI;
}

static void save_as_sample(const sample *s, const tdm_object *object)
{
    tdm_save_options how = s->how;
    how.size = sizeof how;
    how.text = s->traits & TEXT;
    require_ok(tdm_save(s->name, object, &how));
    require_content(s->name, spelt(s->spelling));
}

START_TEST(a_sample_is_read_by_its_content_and_written_to_the_byte)
{
    const sample *s = &samples[_i];
    begin_files("%s", s->name);
    const tdm_object *object = loaded(put_file("nameless", s->spelling), NULL);
    require_text(described(object), s->holds);
    require(object->format == format_of(s), "the format is %d", object->format);
    require(object->text == (s->traits & TEXT), "it mistakes text and binary");
    if (s->traits & WRITTEN)
        save_as_sample(s, object);
    end_case();
}
END_TEST

START_TEST(a_sample_is_read_from_a_pipe)
{
    for (const sample *s = samples; s < samples + sample_count; s++) {
        begin_files("%s", s->name);
        require_loads(put_in_pipe(spelt(s->spelling)), NULL, s->holds);
        end_case();
    }
}
END_TEST

START_TEST(a_sample_is_read_as_its_own_format_alone)
{
    for (const sample *s = samples; s < samples + sample_count; s++) {
        begin_files("%s", s->name);
        put_file(s->name, s->spelling);
        for (tdm_file_format format = TDM_NPY; format <= TDM_BMAT; format++) {
            if (format == format_of(s))
                require_loads(s->name, TDM_LOADING(.format = format), s->holds);
            else
                require_refusal(s->name, TDM_LOADING(.format = format), TDM_ERR_FORMAT, s->name);
        }
        end_case();
    }
}
END_TEST

/* ---- As people save them ---- */

static const struct habit {
    const char *name;
    const char *before;    /* the whole file */
    const char *old, *new; /* everywhere */
    int (*change_case)(int);
    tdm_file_format format; /* if it is for one alone */
    bool trims;
} habits[] = {
    {"CRLF", "", "\n", "\r\n"},
    {"a byte-order mark", "`EF BB BF`"},
    {"both", "`EF BB BF`", "\n", "\r\n"},
    {"tabs", "", " ", "\t"},
    {"wide spaces", "", " ", "   "},
    {"spaces around lines", " ", "\n", " \t\n "},
    {"blank lines", "\n\r\n", "\n", "\n\n \n"},
    {"comments", "% first\n", "\n", "\n% 1 2 3\n %\n", .format = TDM_MATRIX_MARKET},
    {"remarks", "# first\n", "\n", "\n# 1 2 3 ]\n #\n"},
    {"capitals", "", .format = TDM_MATRIX_MARKET, .change_case = toupper},
    {"small letters", "", .format = TDM_MATRIX_MARKET, .change_case = tolower},
    {"Fortran's D", "", "e+", "D+"},
    {"Fortran's d", "", "e+", "d"},
    {"no final newline", "", .trims = true},
};

static size_t without_final_space(bytes text)
{
    while (text.size > 0 && isspace(text.data[text.size - 1]))
        text.size--;
    return text.size;
}

static bytes respelt(const char *text, const struct habit *h)
{
    bytes spelling = {0};
    FILE *to = begin_bytes(&spelling);
    fputs(h->before, to);
    while (*text) {
        bool matches = h->old && strncmp(text, h->old, strlen(h->old)) == 0;
        if (matches)
            fputs(h->new, to);
        else
            fputc(h->change_case ? h->change_case(*text) : *text, to);
        text += matches ? strlen(h->old) : 1;
    }
    bytes content = spelt(end_bytes(to, &spelling).data);
    if (h->trims)
        content.size = without_final_space(content);
    return content;
}

START_TEST(text_as_people_save_it_reads_the_same)
{
    const struct habit *h = &habits[_i];
    for (const sample *s = samples; s < samples + sample_count; s++) {
        if (!(s->traits & TEXT) || (h->format && h->format != format_of(s)))
            continue;
        begin_files("%s with %s", s->name, h->name);
        require_loads(put_bytes(s->name, respelt(s->spelling, h)), NULL, s->holds);
        end_case();
    }
}
END_TEST

/* ---- Damaged ---- */

/* No reader can tell that the last number of a text was longer. */
static bool may_end_at(const sample *s, bytes whole, size_t size)
{
    size_t end = without_final_space(whole);
    size_t last_word = end;
    while (last_word > 0 && !isspace(whole.data[last_word - 1]))
        last_word--;
    bool ends_as_number = size > last_word && strchr("0123456789.", whole.data[size - 1]);
    return s->traits & TEXT && (size >= end || ends_as_number);
}

static void refuse_truncations(const sample *s)
{
    begin_files("%s", s->name);
    for (size_t size = spelt(s->spelling).size; size-- > 0;) {
        begin_case("%s cut to %zu bytes", s->name, size);
        bytes whole = spelt(s->spelling);
        bytes part = {whole.data, size};
        if (!may_end_at(s, whole, size)) {
            require_refusal(put_bytes(s->name, part), NULL, TDM_ERR_FORMAT, s->name);
            require_refusal(put_in_pipe(part), NULL, TDM_ERR_FORMAT, "/dev/fd");
        }
        end_case();
    }
}

START_TEST(every_truncation_fails_and_leaks_nothing)
{
    for (const sample *s = samples; s < samples + sample_count; s++)
        refuse_truncations(s);
}
END_TEST

START_TEST(nothing_may_follow_a_sample)
{
    for (const sample *s = samples; s < samples + sample_count; s++) {
        begin_files("%s", s->name);
        put_file(s->name, formatted("%s\n1\n", s->spelling));
        require_refusal(s->name, NULL, TDM_ERR_FORMAT, s->name);
        end_case();
    }
}
END_TEST

void run_sample_tests(void)
{
    run_rows(a_sample_is_read_by_its_content_and_written_to_the_byte, sample_count);
}

void run_spelling_tests(void)
{
    run_test(a_sample_is_read_from_a_pipe);
    run_test(a_sample_is_read_as_its_own_format_alone);
    run_rows(text_as_people_save_it_reads_the_same, LENGTH_OF(habits));
    run_test(every_truncation_fails_and_leaks_nothing);
    run_test(nothing_may_follow_a_sample);
}
