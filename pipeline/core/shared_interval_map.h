#pragma once

#include <algorithm>
#include <boost/smart_ptr/intrusive_ptr.hpp>
#include <boost/smart_ptr/intrusive_ref_counter.hpp>

#include "pipeline/core/memory_budget.h"

namespace pipex::pipeline {

// Ranges that never overlap: a new one replaces exactly the bytes that it covers. A Range has
// `start`, `end` and `move_start_to(address)`.
//
// Copying the map is O(1): copies share the nodes of an AVL tree, and a change copies only the
// shared nodes on its path. A change never affects another copy, so one thread may read a copy
// while another changes its own. Each node charges its size to the memory budget, which the
// persistent containers of libraries cannot do without a global.
template <class Range>
class SharedIntervalMap {
 public:
  SharedIntervalMap(MemoryBudget& budget, Owner owner) : budget_(&budget), owner_(owner) {}

  // The first range that ends after `address`, and the last that does not.
  const Range* at_or_after(u64 address) const { return last_turn<kLeft>(address); }
  const Range* before(u64 address) const { return last_turn<kRight>(address); }
  const Range* find(u64 address) const {
    const Range* range = at_or_after(address);
    return range != nullptr && range->start <= address ? range : nullptr;
  }
  std::size_t size() const { return size_; }

  // The range that holds `address`, for modification. The caller must not change its `end`.
  Range& at(u64 address) {
    const u64 end = at_or_after(address)->end;
    Node* node = &own(root_);
    while (node->range.end != end) node = &own(node->children[side_of(end, *node)]);
    return node->range;
  }

  void insert(Range range) {
    if (range.start >= range.end) return;
    erase(range.start, range.end);
    add(root_, std::move(range));
  }

  void erase(u64 start, u64 end) {
    while (start < end) {
      const Range* old = at_or_after(start);
      if (old == nullptr || old->start >= end) return;
      Range below = *old;
      if (below.end > end) {
        at(start).move_start_to(end);
      } else {
        remove(root_, below.end);
      }
      below.end = start;
      if (below.start < start) add(root_, std::move(below));
    }
  }

 private:
  static constexpr std::size_t kLeft = 0, kRight = 1;
  static constexpr u64 kAllocatorOverhead = 16;
  struct Node;
  using Link = boost::intrusive_ptr<Node>;
  struct Node : boost::intrusive_ref_counter<Node> {
    Node(Range first, MemoryBudget& budget, Owner owner)
        : range(std::move(first)), charge(budget, owner, sizeof(Node) + kAllocatorOverhead) {}
    int height = 1;
    std::array<Link, 2> children;
    Range range;
    Charge charge;
  };

  static std::size_t side_of(u64 end, const Node& node) {
    return end < node.range.end ? kLeft : kRight;
  }
  // The last range at which the search for `address` goes to this side.
  template <std::size_t kSide>
  const Range* last_turn(u64 address) const {
    const Range* found = nullptr;
    for (const Node* node = root_.get(); node != nullptr;) {
      const std::size_t side = side_of(address, *node);
      if (side == kSide) found = &node->range;
      node = node->children[side].get();
    }
    return found;
  }
  static int height_of(const Link& link) { return link ? link->height : 0; }
  static void measure(Node& node) {
    node.height = 1 + std::max(height_of(node.children[kLeft]), height_of(node.children[kRight]));
  }
  // Copies the node if another map shares it. Its parent must already be unshared.
  static Node& own(Link& link) {
    if (link->use_count() > 1) link = new Node(*link);
    return *link;
  }

  // Lifts the child on `side` into its parent's place.
  static void lift(Link& link, std::size_t side) {
    Link child = std::move(own(link).children[side]);
    link->children[side] = std::move(own(child).children[1 - side]);
    measure(*link);
    child->children[1 - side] = std::move(link);
    measure(*child);
    link = std::move(child);
  }

  static void rebalance(Link& link) {
    const int lean = height_of(link->children[kRight]) - height_of(link->children[kLeft]);
    if (lean >= -1 && lean <= 1) return measure(*link);
    const std::size_t tall = lean > 0 ? kRight : kLeft;
    Link& child = link->children[tall];
    if (height_of(child->children[1 - tall]) > height_of(child->children[tall]))
      lift(child, 1 - tall);
    lift(link, tall);
  }

  void add(Link& link, Range&& range) {
    if (!link) {
      link = new Node(std::move(range), *budget_, owner_);
      ++size_;
      return;
    }
    Node& node = own(link);
    Link& child = node.children[side_of(range.end, node)];
    add(child, std::move(range));
    rebalance(link);
  }

  void remove(Link& link, u64 end) {
    Node& node = own(link);
    if (node.range.end != end) {
      remove(node.children[side_of(end, node)], end);
    } else if (node.children[kLeft] && node.children[kRight]) {
      const Node* next = node.children[kRight].get();
      while (next->children[kLeft]) next = next->children[kLeft].get();
      node.range = next->range;
      remove(node.children[kRight], node.range.end);
    } else {
      link = Link(node.children[node.children[kLeft] ? kLeft : kRight]);
      --size_;
      return;
    }
    rebalance(link);
  }

  MemoryBudget* budget_;
  Owner owner_;
  Link root_;
  std::size_t size_ = 0;
};

}  // namespace pipex::pipeline
