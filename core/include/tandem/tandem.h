/* Tandem: matrix operations on a back end that is chosen when the program runs.
 *
 * The output comes first. A call that fails returns a status other than TDM_OK and leaves its
 * reason in tdm_last_error(). It changes nothing, unless a module fails between two of its steps.
 * Calls are queued; tdm_read() and tdm_sync() wait.
 * Every operand may be any view, and may overlap the output. Negative axes count from the end.
 */
#ifndef TANDEM_TANDEM_H
#define TANDEM_TANDEM_H

#include <tandem/context.h>
#include <tandem/elementwise.h>
#include <tandem/files.h>
#include <tandem/indexing.h>
#include <tandem/linalg.h>
#include <tandem/memory.h>
#include <tandem/nn.h>
#include <tandem/optimizers.h>
#include <tandem/random.h>
#include <tandem/recording.h>
#include <tandem/reductions.h>
#include <tandem/sparse.h>
#include <tandem/tensor.h>

#endif
