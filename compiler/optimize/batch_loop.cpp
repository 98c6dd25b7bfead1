// Some work is quicker done for a chunk of rows ahead of the step, in a small loop of its own:
//
// - The cheap part of its filters lists the rows that may pass, with no branch. The step's own test is then
//   nearly always true, where it might have been mispredicted for every other row.
// - What it will look up in a large captured Map is prefetched, so that the cache misses overlap.
#include "compiler/optimize/batch_loop.h"

#include <algorithm>
#include <span>

#include "compiler/optimize/guards.h"
#include "compiler/optimize/row_loads.h"
#include "compiler/optimize/row_slice.h"
#include "runtime/abi/rows.h"

namespace pipec::ir {
namespace {

using Visit = std::function<void(Reg index)>;

constexpr std::int64_t kChunkRows = rt::kBatchRows;
/// A smaller Map stays in cache.
constexpr std::int64_t kLargeMap = 30'000;

bool is_lookup(const Instruction& instruction) {
  return calls_native(instruction, {"pipe_map_find", "pipe_address_of_value"});
}

class BatchLoop {
 public:
  BatchLoop(Builder& builder, Instruction& transform, Reg input)
      : builder_(builder),
        transform_(transform),
        input_(builder, transform, input),
        usage_(transform.regions[kStep]),
        filter_(builder.module, transform, usage_) {
    const Regs required = required_tests(builder.module, transform, usage_);
    for (const Reg test : required) {
      if (const std::optional<Reg> early = filter_.add(test)) tests_.push_back(*early);
    }
    find_lookups(transform.regions[kStep]);
    if (!required.empty() && tests_.size() == required.size()) {
      find_lookups(guarded_region(builder.module, transform));
    }
  }

  void write(Reg count, const Visit& run_step) {
    const auto step = [&](Reg index) {
      load_parameters_late(builder_.module, transform_.regions[kStep], input_, index);
      run_step(index);
    };
    if (tests_.empty() && lookups_.empty()) {
      builder_.count(builder_.integer(0), count, step);
      return;
    }
    for_each_chunk(count, [&] {
      if (!tests_.empty()) list_passing_rows();
      for (const Lookup& lookup : lookups_) prefetch(lookup);
      for_each_row(step);
    });
  }

 private:
  struct Lookup {
    Reg map;
    RowSlice slice;
    Regs key;
  };

  /// Those that every row which enters the region makes.
  void find_lookups(const Region& region) {
    for (const Instruction& instruction : region.body) {
      if (instruction.op == Op::kBlock) find_lookups(instruction.regions[0]);
      if (!is_lookup(instruction) || !is_captured(transform_, usage_, instruction.operands[0])) continue;
      Lookup lookup{instruction.operands[0], RowSlice(builder_.module, transform_, usage_)};
      for (const Reg leaf : std::span(instruction.operands).subspan(1)) {
        if (const std::optional<Reg> early = lookup.slice.add(leaf)) lookup.key.push_back(*early);
      }
      if (lookup.key.size() + 1 == instruction.operands.size()) lookups_.push_back(std::move(lookup));
    }
  }

  void for_each_chunk(Reg count, const Builder::Code& code) {
    const Reg next = builder_.variable(builder_.integer(0));
    const Label done = builder_.module.new_label();
    builder_.block(done, [&] {
      builder_.loop([&] {
        first_ = builder_.variable(next);
        builder_.exit_unless(builder_.test(Op::kLess, {first_, count}), done);
        const Reg full = builder_.compute(Op::kWrappingAdd, {first_, builder_.integer(kChunkRows)});
        end_ = builder_.compute(Op::kMin, {full, count});
        builder_.assign({next}, {end_});
        code();
      });
    });
  }

  /// Of the chunk, and only those that may pass once they are listed.
  void for_each_row(const Visit& visit) {
    builder_.count(first_, end_, [&](Reg position) {
      visit(passing_ ? builder_.read(Op::kLoad, int_type(), builder_.offset(*passing_, position, 1))[0]
                     : position);
    });
  }

  void list_passing_rows() {
    const Reg list = builder_.compute(Op::kScratch, Module::kAddress, {}, kChunkRows);
    const Reg length = builder_.variable(builder_.integer(0));
    for_each_row([&](Reg index) {
      write_slice(filter_, index);
      Reg passes = builder_.boolean(true);
      for (const Reg test : tests_) passes = builder_.compute(Op::kAnd, {passes, test});
      builder_.store(int_type(), builder_.offset(list, length, 1), {index});
      const Reg one_or_none = builder_.compute(Op::kReinterpret, int_type(), {passes});
      builder_.assign({length}, {builder_.compute(Op::kWrappingAdd, {length, one_or_none})});
    });
    passing_ = list;
    first_ = builder_.integer(0);
    end_ = builder_.variable(length);
  }

  /// First each key's slot in the index, and then its entry.
  void prefetch(const Lookup& lookup) {
    const rt::Type* type = builder_.module.type_of(lookup.map);
    builder_.branch(builder_.test(Op::kLess, {builder_.integer(kLargeMap), builder_.length(lookup.map)}),
                    [&] {
                      builder_.count(builder_.integer(0), builder_.integer(2), [&](Reg stage) {
                        for_each_row([&](Reg index) {
                          write_slice(lookup.slice, index);
                          builder_.call(NativeCall("pipe_map_prefetch", {.writes = true})
                                            .type(type)
                                            .in(type, {lookup.map})
                                            .in(type->parts[0], lookup.key)
                                            .scalar(stage));
                        });
                      });
                    });
  }

  void write_slice(const RowSlice& slice, Reg index) {
    slice.write(builder_, [&](std::size_t leaf) { return input_.load(builder_, leaf, index); });
  }

  Builder& builder_;
  Instruction& transform_;
  const BatchInput input_;
  const Usage usage_;
  RowSlice filter_;
  Regs tests_;
  std::vector<Lookup> lookups_;
  Reg first_ = 0;
  Reg end_ = 0;
  std::optional<Reg> passing_;  // The address of the indices that `first_` and `end_` then refer to.
};

}  // namespace

void loop_over_batch(Builder& builder, Instruction& transform, Reg input, Reg count, const Visit& run_step) {
  BatchLoop(builder, transform, input).write(count, run_step);
}

}  // namespace pipec::ir
