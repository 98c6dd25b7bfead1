// Each pass is in the file of its name. optimize.cpp has their order.
#pragma once

#include "compiler/lineage/ir.h"

namespace pipec::ir {

/// Drops copies, unused pure instructions and blocks that nothing leaves.
void simplify(Module& module);

/// Reads a `var` in place of a copy of it, where it does not change in between. No code may move afterwards.
void forward_variables(Module& module);

/// Decides the tests that library functions make of constant arguments, so that they hide nothing from other
/// passes.
void fold_constants(Module& module);

/// Gives a generator that maps a List one to one that List's length, so that it is allocated once. The first
/// form leaves alone a List that measuring would keep `fuse_lists` from dissolving.
void infer_lengths(Module& module);
void infer_remaining_lengths(Module& module);

/// Inlines each function that is small or called once, so that the other passes see through it, and drops the
/// functions that nothing calls any more.
void inline_calls(Module& module);

/// Finds what each function may do, with all that it calls. Later passes may only take effects away.
void summarize_effects(Module& module);

/// Makes each function that can call itself check the stack on entry.
void guard_recursion(Module& module);

/// Marks a combine as exact if its function only takes Int sums, minima and maxima, field by field.
///
///   before:  combine(add)
///   after:   combine(wrapping add, and count the carries) -> transform(fail if a carry is left)
///
/// No order or grouping can then change the result, and only a key's total must fit in an Int.
void widen_sums(Module& module);

/// Joins narrow operations into one row loop.
///
///   before:  b = transform a { f; emit x }    c = transform b { g }
///   after:   c = transform a { f; g(x) }
///
/// Only where `b` has no other use, so that it cannot be cached or computed twice.
void fuse_narrow(Module& module);

/// Leaves Lists unbuilt that are only looped over once, or only measured and indexed.
///
///   before:  xs = generate { f; emit x }    for-each xs { g }
///   after:   f; g(x)
///
/// Work moves only where nothing that is printed or counted could tell, and outside row loops no failure is
/// skipped.
void fuse_lists(Module& module);

/// Turns a function of a whole partition that loops over it once into a row loop with a state.
///
///   before:  transform (glom a) { f; for-each rows { g }; h }
///   after:   transform a start { f } step { g } finish { h }
void stream_partitions(Module& module);

/// Turns `groupByKey` into a combine where only a group's length and its Int sums, minima and maxima are
/// used, so that rows are folded before the shuffle. A Float sum is left alone, since its order is the
/// group's.
void combine_groups(Module& module);

/// Copies, to before an inner join, each test of the filter after it that needs only one side.
void filter_early(Module& module);

/// Projects away, before a shuffle, the fields of a value that nothing reads after it. The row loop before
/// then stops computing them, and its source stops parsing them.
void drop_unused_fields(Module& module);

/// Tells a sort whose only use is `take` how many rows are wanted, so that each partition sends just its
/// least.
void limit_sorts(Module& module);

/// Sends a field that is part of the sort key only as the key, and puts it back after the sort.
void share_sort_keys(Module& module);

/// Has a row loop take its input as columns where that may be a cache or Parquet. The runtime
/// converts whatever comes in the other form, so the choice only affects speed.
void choose_columns(Module& module);

/// Moves the top level's busy loops into functions, which are optimised, and marks the rest as cold.
void outline_hot_loops(Module& module);

/// Cuts a very long function into several, since LLVM's time grows with the square of a function's length.
void split_large_functions(Module& module);

/// Folds several rows of a List of Lists of Floats at once, one in each lane of a vector, so that each sum
/// keeps its order. This is the loop of nearest neighbours, k-means and matrix products.
///
///   before:  for row in matrix { for j { sum += f(row[j], ...) }; g(sum) }
///   after:   for row in matrix { at every 16th: for j { sums += f(columns[j], ...) }; g(sums[lane]) }
///
/// The matrix must stay the same over an enclosing loop or RDD operation, before which it is transposed once.
/// A search for the least or greatest sum compares the lanes too, and skips the rows that lose.
void vectorize_rows(Module& module);

/// Turns each loop over a List into a counted one.
void expand_loops(Module& module);

/// Turns the Lists that remain into memory operations.
void expand_lists(Module& module);

/// Turns each lineage node's regions into the functions of runtime/abi/kernel.h, and the node into a call
/// that makes it at run time from their addresses and the values that they capture.
void outline_kernels(Module& module);

/// Adds retains and releases. Parameters and loaded values borrow where they can, and a last use moves.
/// After it, no instruction may be reordered or dropped.
void count_references(Module& module);

}  // namespace pipec::ir
