/* Tandem: matrix operations on a back end that is chosen when the program runs.
 *
 * This header includes the whole interface for programs, and these rules hold throughout it.
 *
 * Arguments. The outputs come first, then the inputs, and options last. Without an output, a
 * function begins with the context, type or format of what it returns, or else with what it acts
 * on. `alpha` precedes the inputs that it scales, and the output's `beta` follows them. A list
 * follows its count, and a triangle or an axis follows the tensor that it is of.
 *
 * Operands. Each may be any view, and an input may overlap an output. All belong to one context.
 * Outputs are never resized. Negative axes count from the end. In comments, a' is a transposed.
 *
 * Order. Calls are queued. tdm_read() and tdm_sync() wait, and so does whatever says that it does.
 *
 * Errors. A call that fails returns a status other than TDM_OK, and tdm_last_error() names the
 * function, the argument and the values seen. It changes nothing, unless a module fails between two
 * of its steps. An argument that does not meet the function's comment is refused with
 *
 *     TDM_ERR_TENSOR     if it is a freed or edited handle, of another context or of the wrong kind
 *     TDM_ERR_TYPE       for its element type
 *     TDM_ERR_SHAPE      for its rank or extents, or if it is an output that overlaps itself or
 *                        another output
 *     TDM_ERR_ARGUMENT   if it is a null pointer, or an axis, count, number, enumerator or option
 *                        out of its range; so is a call that a recording refuses
 *
 * and the result of a failed constructor or view is refused with that failure's status. Any call
 * that reaches a module may also give TDM_ERR_MEMORY, _BACKEND, _UNSUPPORTED or _MISMATCH, or what
 * else a plug-in adds. tdm_sync(), tdm_read() and saving give TDM_ERR_DATA for an earlier call's
 * fault. A function's comment names the errors that these rules do not explain.
 *
 * Options. A struct of options begins with its size, so start from its _DEFAULTS macro. NULL gives
 * the defaults. A later release may add fields, and gives an older program their defaults; an
 * earlier release refuses the larger struct.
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
