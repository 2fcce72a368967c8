/* Running a recipe on one sample: a line in the form that samples.py describes. */
#ifndef TESTS_PORTING_SAMPLE_H
#define TESTS_PORTING_SAMPLE_H

#include "tests/porting/recipes.h"

/* On the back end under test, with `type` for the arrays that name none. Says why not. */
bool gives_expected_outputs(const porting_recipe *chosen, const char *sample, tdm_dtype type,
                            FILE *why);

#endif
