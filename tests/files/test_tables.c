/* Kaldi's archives and scripts, and other files of many objects. */
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/files/suite.h"
#include "tests/files/tables.h"

static const char binary_archive[] = "a `00`BFM `k1 k2 f1 f2`bb `00`B`k1 k7`c `00`BFV `k1 f3`";
static const char binary_entries[] = "a = f32 1x2: 1 2; bb = i32 1: 7; c = f32 1: 3";
static const char text_archive[] = "a  [\n  1 2 ]\nbb 7 \nc  [ 3 ]\n";
static const char text_entries[] = "a = f64 1x2: 1 2; bb = i32 1: 7; c = f64 1: 3";

static table three_entries(void)
{
    return (table){3, {"a", "bb", "c"}, {dense("1 2;"), dense("i32: 7"), dense("3")}};
}

static void require_find_fails(tdm_reader *reader, const char *key, tdm_status expected,
                               const char *words)
{
    tdm_object object;
    require_failure(tdm_reader_find(&object, reader, key), expected, words);
}

/* ---- Writing ---- */

START_TEST(an_archive_and_its_script_are_written_to_the_byte)
{
    begin_files("tables");
    write_table("ark,scp,f:a.ark,a.scp", NULL, three_entries());
    require_content("a.ark", spelt(binary_archive));
    require_content("a.scp", spelt("a a.ark:2\nbb a.ark:28\nc a.ark:42\n"));
    require_table("a.scp", binary_entries);

    write_table("t,ark,scp,nf:a b,a.scp.gz", NULL, three_entries());
    require_content("a b", spelt(text_archive));
    require_table("a.scp.gz", text_entries);

    write_table("ark,b:a", TDM_SAVING(.text = true), three_entries());
    require_content("a", spelt(binary_archive));
    write_table("a.ark", TDM_SAVING(.text = true), three_entries());
    require_content("a.ark", spelt(text_archive));
    end_case();
}
END_TEST

START_TEST(a_script_alone_sends_each_object_to_its_file)
{
    begin_files("scp");
    put_file("a.scp", "c third\na first\nbb a.ark:5\n");
    tdm_writer *writer = writing("scp,t:a.scp", NULL);
    require_ok(tdm_writer_put(writer, "a", dense("1 2")));
    require_ok(tdm_writer_put(writer, "c", dense("i32 0:")));
    require_failure(tdm_writer_put(writer, "bb", dense("1")), TDM_ERR_ARGUMENT, "part of a file");
    require_failure(tdm_writer_put(writer, "d", dense("1")), TDM_ERR_ARGUMENT, "no key \"d\"");
    require_ok(tdm_writer_close(writer));
    require_table("scp,p:a.scp", "c = i32 0:; a = f64 2: 1 2");

    write_table("scp,p:a.scp", NULL, (table){1, {"d"}, {dense("1")}});
    require(count_files() == 3, "there are %d files", count_files());
    end_case();
}
END_TEST

START_TEST(a_refused_entry_leaves_no_trace)
{
    static const char *const keys[] = {NULL, "", "a b", "a\n", "\1", "\x7F", "\xFF", "#a"};
    begin_files("refusals");
    const char *longest = formatted("\xC3\xA9#%0*d", TDM_MAX_KEY_LENGTH - 3, 0);
    tdm_writer *writer = writing("ark,scp:a.ark,a.scp", NULL);
    require(tdm_writer_has_keys(writer), "it has no keys");
    for (int i = 0; i < LENGTH_OF(keys); i++)
        require_failure(tdm_writer_put(writer, keys[i], dense("1")), TDM_ERR_ARGUMENT, "key");
    require_failure(tdm_writer_put(writer, formatted("%sx", longest), dense("1")), TDM_ERR_ARGUMENT,
                    "at most 4095");
    require_failure(tdm_writer_put(writer, "a", dense("1x1x1: 1")), TDM_ERR_SHAPE, "two axes");
    require_failure(tdm_writer_put(writer, "a", dense("i64: 2147483648")), TDM_ERR_DATA, "i32");
    require_ok(tdm_writer_put(writer, longest, dense("5")));
    require_ok(tdm_writer_close(writer));
    require_table("a.ark", formatted("%s = f32 1: 5", longest));
    require_table("a.scp", formatted("%s = f32 1: 5", longest));
    end_case();
}
END_TEST

START_TEST(objects_without_keys_follow_one_another)
{
    static const char *const paths[] = {"a.npy", "a.bmat", "a.mat", "a.mat.gz"};
    begin_files("%s", paths[_i]);
    write_table(paths[_i], NULL, (table){2, {NULL, ""}, {dense("1 2;"), dense("f64: 3;")}});
    require(!tdm_reader_has_keys(opened(paths[_i], NULL)), "it has keys");
    require_table(paths[_i], " = f32 1x2: 1 2;  = f64 1x1: 3");
    end_case();
}
END_TEST

/* ---- Reading in order ---- */

static const struct archive {
    const char *spelling, *entries;
} archives[] = {
    {binary_archive, binary_entries},
    {text_archive, text_entries},
    {"`EF BB BF`# a table\r\n\r\na\t[\r\n1\t2\r\n]\r\n\r\n#\r\n bb  7\r\nc\r\n[ 3 ]", text_entries},
    {"a [\n1 2 ]\nbb 7\nc\n# the last\n[ 3 ]\n", text_entries},
    {"", ""},
    {"a [ 1 ]\na `00`BDV `k1 d2`a 3\n", "a = f64 1: 1; a = f64 1: 2; a = i32 1: 3"},
    {"a \nb\n%c 1\nd \n[noise] 2\n", "a = i32 0:; b = i32 0:; %c = i32 1: 1; d = i32 0:; "
                                     "[noise] = i32 1: 2"},
    {"a rows=1 dim=2 [ 1 5 ] \nb [\n1 \n2 3 ]\n",
     "a = csr f64 1x2: 0,1=5; b = packed f64 3: 1 2 3"},

    /* Kaldi's own writer gives an empty compressed matrix four bytes more. */
    {"a `00`BCM `i77 q0 q0`b `00`BCM `q0 q0`c 1\n", "a = f32 0x0:; b = f32 0x0:; c = i32 1: 1"},
};

START_TEST(an_archive_is_read_from_a_file_or_a_pipe)
{
    const struct archive *a = &archives[_i];
    begin_files("%s", a->entries);
    require_table(put_file("a.ark", a->spelling), a->entries);
    require_table(formatted("ark:%s", put_in_pipe(spelt(a->spelling))), a->entries);
    end_case();
}
END_TEST

START_TEST(every_way_to_name_an_archive_gives_its_entries)
{
    static const char *const specifiers[] = {
        "a",        "ark:a", "ark,t:a", "b,ark:a", "ark,s,cs,o,p,bg:a", "ark,ns,ncs,no,np:a",
        "ark:a.gz", "a.gz"};
    begin_files("specifiers");
    put_file("a", binary_archive);
    write_table("ark:a.gz", NULL, three_entries());
    require(memcmp(content_of("a.gz").data, "\x1F\x8B", 2) == 0, "it is not compressed");
    for (int i = 0; i < LENGTH_OF(specifiers); i++) {
        require(tdm_reader_has_keys(opened(specifiers[i], NULL)), "%s has no keys", specifiers[i]);
        require_table(specifiers[i], binary_entries);
    }
    require_table("a:28", " = i32 1: 7");
    require_loads("a.gz:28", NULL, "i32 1: 7");
    end_case();
}
END_TEST

/* A read beyond what has been sent would wait for ever, so the alarm ends the program. */
START_TEST(an_entry_is_delivered_before_the_next_arrives)
{
    static const char *const entries[] = {"a `00`BFV `k1 f1`", "b [ 2 ]", "\nc 3\n"};
    static const char *const holds[] = {"a = f32 1: 1", "b = f64 1: 2", "c = i32 1: 3"};
    begin_files("a stream");
    int sender = mkfifo("fifo", 0600) == 0 ? open("fifo", O_RDWR) : -1;
    tdm_reader *reader = NULL;
    alarm(300);
    for (int i = 0; i < LENGTH_OF(entries); i++) {
        const bytes entry = spelt(entries[i]);
        require(write(sender, entry.data, entry.size) > 0, "cannot send");
        reader = reader ? reader : opened("ark:fifo", NULL);
        require_text(next_entry(reader), holds[i]);
    }
    close(sender);
    require_text(next_entry(reader), "none");
    alarm(0);
    end_case();
}
END_TEST

START_TEST(an_archive_that_is_cut_within_an_entry_fails)
{
    begin_files("cut");
    const bytes whole = spelt(binary_archive);
    for (size_t size = 26; size < 40; size++) {
        tdm_reader *reader = opened(put_bytes("a.ark", (bytes){whole.data, size}), NULL);
        require_text(next_entry(reader), "a = f32 1x2: 1 2");
        for (int again = 0; again < 2; again++)
            require_next_fails(reader, TDM_ERR_FORMAT, "a.ark, byte ...(at the key \"b");
        require_table("ark,p:a.ark", "a = f32 1x2: 1 2");
    }
    end_case();
}
END_TEST

START_TEST(a_script_takes_offsets_ranges_and_whole_files)
{
    begin_files("locations");
    put_file("a.ark", binary_archive);
    put_file("a file", "[ 4 5 6 ]\n");
    require_ok(tdm_save("b.npy", dense("u8: 9"), NULL));
    put_file("a.scp", "`EF BB BF`z a.ark:42\r\n\r\n# ranges\r\ny\ta.ark:2[:,1:1] \r\n"
                      "x  a file[1:2]\r\nx a file\r\nw b.npy");
    require_table("a.scp", "z = f32 1: 3; y = f32 1x1: 2; x = f64 2: 5 6; x = f64 3: 4 5 6; "
                           "w = u8 1: 9");
    end_case();
}
END_TEST

START_TEST(a_script_goes_on_after_a_failure)
{
    begin_files("bad lines");
    put_file("a.ark", binary_archive);
    tdm_reader *reader = opened(put_file("a.scp", "a none\nb a.ark:3\nc\nd a.ark:42\n"), NULL);
    require_next_fails(reader, TDM_ERR_IO, "a.scp, line 1: none: No such file");
    require_next_fails(reader, TDM_ERR_FORMAT, "a.scp, line 2: a.ark, byte");
    require_next_fails(reader, TDM_ERR_FORMAT, "a.scp, line 3: the key \"c\" has no location");
    require_text(next_entry(reader), "d = f32 1: 3");
    require_text(next_entry(reader), "none");

    put_file("a.scp", "a none\nb a.ark:3\nd a.ark:42\n");
    require_table("scp,p:a.scp", "d = f32 1: 3");
    require_finds(opened("scp,p:a.scp", NULL), "a", "none");
    require_find_fails(opened("scp,p,np:a.scp", NULL), "a", TDM_ERR_IO,
                       "a.scp, line 1: none...key \"a\"");
    end_case();
}
END_TEST

START_TEST(an_offset_may_pass_32_bits)
{
    begin_files("a file with a hole");
    const bytes entry = spelt("`00`BFV `k1 f3`");
    int file = open("a.ark", O_WRONLY | O_CREAT, 0600);
    require(pwrite(file, entry.data, entry.size, 5000000000) > 0, "cannot write");
    close(file);
    require_table(put_file("a.scp", "far a.ark:5000000000\n"), "far = f32 1: 3");
    require_refusal("a.ark:4999999999", NULL, TDM_ERR_FORMAT, "byte 4999999999");
    end_case();
}
END_TEST

START_TEST(a_name_may_look_like_a_location)
{
    begin_files("names");
    require_loads(put_file("take:2", "[ 1 ]"), NULL, "f64 1: 1");
    require_loads(put_file("layer[0]", "[ 2 ]"), NULL, "f64 1: 2");
    require_loads("take:2:0[0:0]", NULL, "f64 1: 1");
    end_case();
}
END_TEST

/* ---- By key ---- */

START_TEST(keys_are_found_in_any_order_without_losing_the_place)
{
    static const char *const specifiers[] = {"a.ark", "a.scp", "a.ark.gz"};
    begin_files("%s", specifiers[_i]);
    write_table("ark,scp:a.ark,a.scp", NULL, three_entries());
    write_table("a.ark.gz", NULL, three_entries());
    tdm_reader *reader = opened(specifiers[_i], NULL);
    require_text(next_entry(reader), "a = f32 1x2: 1 2");
    require_finds(reader, "c", "f32 1: 3");
    require_finds(reader, "b", "none");
    require_finds(reader, "a", "f32 1x2: 1 2");
    require_text(next_entry(reader), "bb = i32 1: 7");
    require_finds(reader, "c", "f32 1: 3");
    end_case();
}
END_TEST

START_TEST(a_repeated_key_cannot_be_found)
{
    begin_files("repeats");
    require_find_fails(opened(put_file("a.ark", "a 1\nb 2\na 3\n"), NULL), "b", TDM_ERR_FORMAT,
                       "a.ark, line 3: the key \"a\" is repeated");
    require_find_fails(opened(put_file("a.scp", "a x\na y\n"), NULL), "b", TDM_ERR_FORMAT,
                       "a.scp, line 2: the key \"a\" is repeated");
    end_case();
}
END_TEST

static tdm_reader *opened_pipe(const char *words, const char *spelling)
{
    return opened(formatted("%s:%s", words, put_in_pipe(spelt(spelling))), NULL);
}

START_TEST(a_pipe_is_searched_in_sorted_order)
{
    begin_files("sorted");
    tdm_reader *reader = opened_pipe("ark,s,cs", binary_archive);
    require_finds(reader, "b", "none");
    require_finds(reader, "bb", "i32 1: 7");
    require_find_fails(reader, "a", TDM_ERR_ARGUMENT, "keys must rise");
    require_finds(reader, "c", "f32 1: 3");
    require_finds(reader, "d", "none");

    require_find_fails(opened_pipe("ark,s", binary_archive), "a", TDM_ERR_ARGUMENT, "ark,s,cs");
    require_find_fails(opened_pipe("ark,s,cs", "b 1\na 2\n"), "c", TDM_ERR_FORMAT,
                       "line 2: the key \"a\" follows \"b\"");

    put_file("a.ark", binary_archive);
    require_finds(opened_pipe("scp", "z a.ark:2\ny a.ark:28\n"), "y", "i32 1: 7");
    end_case();
}
END_TEST

/* ---- Commands ---- */

START_TEST(a_command_is_refused_and_never_run)
{
    static const char *const commands[] = {"touch ran |", "| touch ran", "touch ran | ",
                                           "touch ran |[0:1]"};
    static const char words[] = "is a shell command";
    const char *command = commands[_i];
    begin_files("%s", command);
    require_refusal(command, NULL, TDM_ERR_ARGUMENT, words);
    tdm_reader *reader = NULL;
    require_failure(tdm_reader_open(&reader, tested, formatted("ark:%s", command), NULL),
                    TDM_ERR_ARGUMENT, words);

    /* Not even "p" hides it, which would pass a whole script for an empty one. */
    put_file("a.scp", formatted("a %s\n", command));
    require_next_fails(opened("scp,p:a.scp", NULL), TDM_ERR_ARGUMENT, words);
    require_find_fails(opened("scp,p:a.scp", NULL), "a", TDM_ERR_ARGUMENT, words);

    tdm_writer *writer = writing("scp:a.scp", NULL);
    require_failure(tdm_writer_put(writer, "a", dense("1")), TDM_ERR_ARGUMENT, words);
    tdm_writer_abandon(writer);
    require_failure(tdm_writer_open(&writer, tested, "ark:| touch ran", NULL), TDM_ERR_ARGUMENT,
                    words);
    require(count_files() == 1, "a file is made");
    end_case();
}
END_TEST

void run_table_tests(void)
{
    run_test(an_archive_and_its_script_are_written_to_the_byte);
    run_test(a_script_alone_sends_each_object_to_its_file);
    run_test(a_refused_entry_leaves_no_trace);
    run_rows(objects_without_keys_follow_one_another, 4);
    run_rows(an_archive_is_read_from_a_file_or_a_pipe, LENGTH_OF(archives));
    run_test(every_way_to_name_an_archive_gives_its_entries);
    run_test(an_entry_is_delivered_before_the_next_arrives);
    run_test(an_archive_that_is_cut_within_an_entry_fails);
    run_test(a_script_takes_offsets_ranges_and_whole_files);
    run_test(a_script_goes_on_after_a_failure);
    run_test(an_offset_may_pass_32_bits);
    run_test(a_name_may_look_like_a_location);
    run_rows(keys_are_found_in_any_order_without_losing_the_place, 3);
    run_test(a_repeated_key_cannot_be_found);
    run_test(a_pipe_is_searched_in_sorted_order);
    run_rows(a_command_is_refused_and_never_run, 4);
}
