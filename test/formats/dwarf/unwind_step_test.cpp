#include "formats/dwarf/unwind_step.h"

#include <dwarf.h>
#include <fmt/core.h>

#include "test/support/checks.h"

namespace pipex::test {
BOOST_AUTO_TEST_SUITE(unwind_step_test)

using formats::Abi;
using formats::DwarfExpression;
using formats::FrameRule;
using formats::FrameState;

namespace {
constexpr u64 kTop = 0x8000;
constexpr u8 kRbp = 6, kRsp = 7, kRip = 16;

// A sample's registers and stack. Each step gives the caller's address, or why there is none.
class Walk {
 public:
  Walk(const Abi* abi, u64 mask, const std::vector<u64>& registers, std::vector<u64> stack)
      : stack_(std::move(stack)),
        state_(FrameState::from_sample(*abi, {2, mask, formats::Words(registers)},
                                       std::as_bytes(std::span(stack_)))
                   .value()) {}

  std::string by(const FrameRule& rule) { return told(state_.step(rule)); }
  std::string by_frame_pointer() { return told(state_.step_by_frame_pointer()); }
  std::string by_link_register() { return told(state_.step_by_link_register()); }
  std::string by_signal_frame() { return told(state_.step_through_arm64_signal_frame()); }

 private:
  std::string told(FrameState::Step step) const {
    if (step == FrameState::Step::done) return fmt::format("{:x}", state_.program_counter());
    if (step == FrameState::Step::outermost) return "outermost";
    return step == FrameState::Step::stuck ? "stuck" : "too short";
  }

  std::vector<u64> stack_;
  FrameState state_;
};

Walk amd64(std::vector<u64> stack, u64 frame_pointer = 0) {
  return {Abi::find("x86_64", 2), 0x1c0, {frame_pointer, kTop, 0x400}, std::move(stack)};
}

// The frame address is `offset` past a register, with the return address just below it.
FrameRule frame_at(u8 base, i64 offset) { return {base, offset, {}, {{kRip, -8, {}}}, kRip}; }

std::string returning_to(const DwarfExpression& expression) {
  return amd64({0x1111, 0x2222}).by({kRsp, 16, {}, {{kRip, 0, expression}}, kRip});
}
}  // namespace

BOOST_AUTO_TEST_CASE(the_abi_goes_by_architecture_and_by_the_tasks_width) {
  BOOST_TEST(Abi::find("x86_64", 2)->word_size == 8U);
  BOOST_TEST(Abi::find("x86_64", 1)->word_size == 4U);
  BOOST_TEST(Abi::find("i686", 1) == Abi::find("x86_64", 1));
  BOOST_TEST(Abi::find("aarch64", 2)->link_register.value() == 30U);
  BOOST_TEST(Abi::find("aarch64", 1) == nullptr);
  BOOST_TEST(Abi::find("ppc64le", 2) == nullptr);
}

BOOST_AUTO_TEST_CASE(a_sample_needs_its_stack_pointer_and_program_counter) {
  const std::vector<u64> values{1, 2};
  const auto is_enough = [&](u64 mask) {
    return FrameState::from_sample(*Abi::find("x86_64", 2), {2, mask, formats::Words(values)}, {})
        .has_value();
  };
  BOOST_TEST(is_enough(0x180));
  BOOST_TEST(!is_enough(0x140));
  BOOST_TEST(!is_enough(0x0c0));
}

BOOST_AUTO_TEST_CASE(a_saved_register_serves_the_callers_rule) {
  Walk walk = amd64({kTop + 24, 0x500, 0, 0, 0x600});
  FrameRule saving = frame_at(kRsp, 16);
  saving.saved.push_back({kRbp, -16, {}});
  BOOST_TEST(walk.by(saving) == "500");
  BOOST_TEST(walk.by(frame_at(kRbp, 16)) == "600");
  BOOST_TEST(walk.by(frame_at(kRsp, 8)) == "too short");
}

BOOST_AUTO_TEST_CASE(a_register_that_an_epilogue_has_popped_keeps_its_value) {
  Walk walk = amd64({0x500, 0, 0x600}, kTop + 8);
  FrameRule leaving = frame_at(kRsp, 8);
  leaving.saved.push_back({kRbp, -16, {}});
  BOOST_TEST(walk.by(leaving) == "500");
  BOOST_TEST(walk.by_frame_pointer() == "600");
}

BOOST_AUTO_TEST_CASE(a_walk_ends_at_the_root_or_where_it_cannot_advance) {
  FrameRule root = frame_at(kRsp, 8);
  root.is_outermost = true;
  BOOST_TEST(amd64({0x500}).by(root) == "outermost");
  BOOST_TEST(amd64({0}).by(frame_at(kRsp, 8)) == "outermost");
  BOOST_TEST(amd64({0x500}).by(frame_at(3, 8)) == "stuck");
  BOOST_TEST(amd64({0x500}).by({kRsp, 0, {}, {}, kRip}) == "stuck");
}

BOOST_AUTO_TEST_CASE(only_a_signal_frame_may_lead_down_the_stack) {
  FrameRule rule{kRsp, -64, {}, {{kRip, 64, {}}}, kRip};
  BOOST_TEST(amd64({0x500}).by(rule) == "stuck");
  rule.is_signal_frame = true;
  BOOST_TEST(amd64({0x500}).by(rule) == "500");
}

BOOST_AUTO_TEST_CASE(an_expression_gives_an_address_or_a_value) {
  BOOST_TEST(returning_to({{DW_OP_breg7, 8}}) == "2222");
  BOOST_TEST(returning_to({{DW_OP_bregx, kRsp, 8}, {DW_OP_stack_value}}) == "8008");
  BOOST_TEST(returning_to({{DW_OP_reg7}}) == "8000");
  BOOST_TEST(returning_to({{DW_OP_regx, kRip}}) == "400");
  BOOST_TEST(returning_to({{DW_OP_call_frame_cfa}, {DW_OP_lit16}, {DW_OP_minus}}) == "1111");
  BOOST_TEST(returning_to({{DW_OP_breg7, 0}, {DW_OP_deref}, {DW_OP_stack_value}}) == "1111");
  BOOST_TEST(returning_to({{DW_OP_breg7, 0}, {DW_OP_deref_size, 1}, {DW_OP_stack_value}}) == "11");
  BOOST_TEST(returning_to({{DW_OP_breg3, 0}}) == "stuck");
  BOOST_TEST(returning_to({{DW_OP_breg7, 9}}) == "too short");
}

BOOST_AUTO_TEST_CASE(a_frame_address_may_be_read_from_the_stack) {
  const FrameRule rule{0, 0, {{DW_OP_breg7, 0}, {DW_OP_deref}}, {{kRip, -8, {}}}, kRip};
  BOOST_TEST(amd64({kTop + 24, 0, 0x500}).by(rule) == "500");
  BOOST_TEST(amd64({}).by(rule) == "too short");
}

BOOST_AUTO_TEST_CASE(jumps_count_in_bytes_and_a_loop_runs_out) {
  const auto choosing = [](u8 condition) {
    return returning_to({{DW_OP_breg7, 0, 0, 0},
                         {condition, 0, 0, 2},
                         {DW_OP_bra, 2, 0, 3},
                         {DW_OP_plus_uconst, 8, 0, 6},
                         {DW_OP_nop, 0, 0, 8}});
  };
  BOOST_TEST(choosing(DW_OP_lit1) == "1111");
  BOOST_TEST(choosing(DW_OP_lit0) == "2222");
  BOOST_TEST(returning_to({{DW_OP_breg7, 0, 0, 0}, {DW_OP_skip, -u64{3}, 0, 2}}) == "stuck");
}

BOOST_AUTO_TEST_CASE(frame_pointers_are_followed_while_they_are_plausible) {
  Walk walk = amd64({0, kTop + 24, 0x500, 0, 0x600}, kTop + 8);
  BOOST_TEST(walk.by_frame_pointer() == "500");
  BOOST_TEST(walk.by_frame_pointer() == "600");
  BOOST_TEST(walk.by_frame_pointer() == "outermost");
  BOOST_TEST(amd64({0}, kTop).by_frame_pointer() == "too short");
  for (const u64 stray : {kTop - 8, kTop + 1, kTop + 32 * kMiB})
    BOOST_TEST(amd64({1, 1, 1}, stray).by_frame_pointer() == "stuck");
}

BOOST_AUTO_TEST_CASE(a_32_bit_stack_has_words_of_four_bytes) {
  Walk walk(Abi::find("i386", 1), 0x1c0, {kTop + 4, kTop, 0x400}, {0x500, 0x600});
  BOOST_TEST(walk.by_link_register() == "500");
  BOOST_TEST(walk.by_frame_pointer() == "600");
}

BOOST_AUTO_TEST_CASE(arm64_returns_by_its_link_register_without_the_signature) {
  Walk walk(Abi::find("aarch64", 2), u64{7} << 30, {0x002a000000000500, kTop, 0x400}, {});
  BOOST_TEST(walk.by_link_register() == "500");
  BOOST_TEST(walk.by_link_register() == "stuck");
}

BOOST_AUTO_TEST_CASE(an_arm64_signal_frame_restores_every_register) {
  std::vector<u64> stack(39 + 30);  // Up to X30, in the kernel's rt_sigframe.
  stack.insert(stack.end(), {0x600, kTop + 0x1000, 0x500});
  Walk walk(Abi::find("aarch64", 2), u64{3} << 31, {kTop, 0x400}, stack);
  BOOST_TEST(walk.by_signal_frame() == "500");
  BOOST_TEST(walk.by_link_register() == "600");
}

BOOST_AUTO_TEST_CASE(a_compact_rule_steps_as_the_whole_rule_does_or_not_at_all) {
  std::mt19937 random(1);
  const auto one_in = [&random](unsigned count) { return random() % count == 0; };
  const auto near_stack = [&] { return one_in(8) ? 0 : kTop + 8 * (random() % 14); };
  constexpr u8 kRbx = 3;
  const auto random_rule = [&] {
    FrameRule rule{one_in(2)   ? kRsp
                   : one_in(2) ? kRbp
                               : kRbx,
                   8 * static_cast<i64>(random() % 6),
                   {},
                   {},
                   kRip,
                   one_in(20),
                   one_in(20)};
    if (one_in(20)) rule.frame_address = {{DW_OP_breg7, 16}};
    for (const u8 number : {kRbx, kRbp, kRsp, kRip}) {
      if (number == kRip ? one_in(20) : !one_in(3)) continue;
      rule.saved.push_back({number, 4 - 4 * static_cast<i32>(random() % 8), {}});
      if (one_in(20)) rule.saved.back().expression = {{DW_OP_breg7, 8}};
    }
    return rule;
  };
  const auto told = [](FrameState state) {
    const std::string registers =
        spaced(std::vector{state.program_counter(), state.stack_pointer(), state.frame_pointer()});
    // These show the other register, whether it is known, and what an expression takes for rip.
    const auto step = state.step({kRbx, 0, {}, {{kRip, 0, {{DW_OP_reg16}}}}, kRip, false, true});
    return fmt::format("{} {} {} {}", registers, static_cast<int>(step), state.stack_pointer(),
                       state.program_counter());
  };
  int compact_steps = 0;
  for (int trial = 0; trial < 8000; ++trial) {
    std::vector<u64> stack(12);
    std::ranges::generate(stack, near_stack);
    const std::vector<u64> registers{near_stack(), kTop, 0x400};
    FrameState state = *FrameState::from_sample(*Abi::find("x86_64", one_in(20) ? 1 : 2),
                                                {2, 0x1c0, formats::Words(registers)},
                                                std::as_bytes(std::span(stack)));
    for (bool goes_on = true; goes_on && !one_in(6);) {
      const FrameRule rule = random_rule();
      FrameState quick = state;
      const std::string before = told(state);
      const auto compact = formats::CompactRule::of(rule);
      const bool has_stepped = compact && quick.try_step(*compact);
      goes_on = state.step(rule) == FrameState::Step::done;
      BOOST_REQUIRE(goes_on || !has_stepped);
      BOOST_REQUIRE_EQUAL(told(quick), has_stepped ? told(state) : before);
      compact_steps += has_stepped ? 1 : 0;
    }
  }
  BOOST_TEST(compact_steps > 500);
}

BOOST_AUTO_TEST_CASE(a_rule_whose_numbers_do_not_fit_is_not_made_compact) {
  const auto is_compact = [](const FrameRule& rule) {
    return formats::CompactRule::of(rule).has_value();
  };
  BOOST_TEST(is_compact({kRsp, 0x7fffffff, {}, {{kRip, -0xffff, {}}}, kRip}));
  BOOST_TEST(!is_compact(frame_at(kRsp, 0x80000000)));
  BOOST_TEST(!is_compact(frame_at(33, 8)));
  BOOST_TEST(!is_compact({kRsp, 8, {}, {{kRip, -0x10000, {}}}, kRip}));
  BOOST_TEST(!is_compact({kRsp, 8, {}, {{33, -8, {}}}, 33}));
  BOOST_TEST(!is_compact({kRsp, 8, {}, std::vector<FrameRule::Saved>(13, {kRip, -8, {}}), kRip}));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
