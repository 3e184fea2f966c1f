// The page's data, as page.cpp writes it, and the trees and tables that are made of it.
/* exported AFTER, BEFORE, DATA, Frame, NAMES, PREEMPTED, SMALL, STORED_SIZE, View */
/* exported WAITING, addTo, heaviestFirst, noWeight, storedView */

/**
 * @typedef {number[]} Sides  Before and after. A single profile has the second, and as the first
 *     and third the parts of it that are waiting, and waiting for a CPU.
 *
 * @typedef {object} ViewFacts
 * @property {string} kind  "all", "command" or "thread"
 * @property {string} name
 * @property {number} samples  Zero if the input has no counts.
 * @property {Sides} worth  Of one unit of weight.
 *
 * @typedef {ViewFacts & StoredWeights} StoredView
 *
 * @typedef {object} StoredWeights
 * @property {number[]} rows  Each is a name, its samples, and for each side its total and self.
 * @property {number[]} frames  Each is its caller's place, a name, and the same weights. The name
 *     of an inlined frame is negative.
 *
 * @typedef {object} Source
 * @property {number} name
 * @property {number} view
 * @property {string} file
 * @property {[number, number, number, string][]} lines  A number, total, self and text.
 *
 * @typedef {object} Findings  Of a comparison.
 * @property {string} headline
 * @property {string[]} reasons
 * @property {string[]} warnings
 * @property {string} totals
 * @property {boolean} isByShare
 * @property {Sides} periodsPerPoint
 * @property {Sides} machineFactor  This and the next two are those of Comparison::PathNoise.
 * @property {Sides} variancePerPoint
 * @property {number} score
 * @property {{isCause: boolean, name: string, change: string, path: number[]}[]} links
 *
 * @typedef {object} Data
 * @property {string} title
 * @property {string} event
 * @property {string} unit
 * @property {number} decimals
 * @property {Findings | null} findings
 * @property {boolean} startsInverted
 * @property {boolean} hasWaits
 * @property {string[]} notes
 * @property {string} kinds  A letter for each name: user, runtime, kernel, command or other.
 * @property {string[][]} names  In full and, if that is not its label, the two parts of that.
 * @property {StoredView[]} views
 * @property {[number, string][]} remarks
 * @property {[number, [number, number]][]} trends  1 or -1 beyond noise: alone, and with callees.
 * @property {Source[]} sources
 * @property {StoredTimeline | null} timeline
 *
 * @typedef {{name: number, samples: number, total: Sides, self: Sides}} Row
 * @typedef {{name: number, total: Sides}} Neighbour
 * @typedef {{at: Frame, weight: Sides}} Climber  One leaf's weight, on its way to the root.
 */

/** @type {Data} */
const DATA = JSON.parse(document.querySelectorAll('#data')[0].textContent || '');
const BEFORE = 0, AFTER = 1, WAITING = 0, PREEMPTED = 2;
const STORED_SIDES =
    DATA.findings ? [BEFORE, AFTER] : (DATA.hasWaits ? [WAITING, PREEMPTED, AFTER] : [AFTER]);
const STORED_SIZE = 2 + 2 * STORED_SIDES.length;
const SMALL = 1;  // The name of all that was too small to keep.
const TRENDS = new Map(DATA.trends);
const NAMES = DATA.names.map(
    ([full, own, scope], index) =>
        ({full, own: own || full, scope: scope || '', kind: DATA.kinds[index]}));

/** @returns {Sides} */
function noWeight() {
  return [0, 0, 0];
}

/** @type {(sum: Sides, more: Sides, sign?: number) => Sides} */
function addTo(sum, more, sign = 1) {
  for (let side = 0; side < sum.length; ++side) sum[side] += sign * more[side];
  return sum;
}

/** @type {(whole: Sides, parts: Iterable<Sides>) => Sides | null} */
function restOf(whole, parts) {
  const rest = addTo(noWeight(), whole);
  for (const part of parts) addTo(rest, part, -1);
  // Sums of large numbers are rounded.
  for (let side = 0; side < rest.length; ++side) {
    if (rest[side] < whole[side] * 1e-12) rest[side] = 0;
  }
  return rest[BEFORE] + rest[AFTER] > 0 ? rest : null;
}

/**
 * @type {(numbers: number[], visit: (first: number, second: number, total: Sides, self: Sides) =>
 *     void) => void}
 */
function forEachStored(numbers, visit) {
  for (let at = 0; at < numbers.length; at += STORED_SIZE) {
    const total = noWeight(), self = noWeight();
    STORED_SIDES.forEach((side, place) => {
      total[side] = numbers[at + 2 + 2 * place];
      self[side] = numbers[at + 3 + 2 * place];
    });
    visit(numbers[at], numbers[at + 1], total, self);
  }
}

// A box of the flame graph.
class Frame {
  /**
   * @param {Frame | null} parent
   * @param {number} name
   * @param {Sides} total
   * @param {Sides} self
   */
  constructor(parent, name, total, self) {
    this.parent = parent;
    this.name = name;
    this.total = total;
    this.self = self;
    this.isInlined = false;
    /** @type {number} */
    this.depth = parent ? parent.depth + 1 : 0;
    /** @type {Frame[]} */
    this.below = [];
    /** @type {Climber[] | null} Of an inverted frame whose children are not made yet. */
    this.climbers = null;
    /** @type {number | null} Once the view has worked it out. */
    this.trend = null;
  }

  /** @returns {Frame[]} The heaviest first. */
  children() {
    if (this.climbers) this.climb(this.climbers);
    this.climbers = null;
    return this.below;
  }

  /** @param {Climber[]} climbers */
  climb(climbers) {
    /** @type {Map<number, Frame>} */
    const byName = new Map();
    for (const {at, weight} of climbers) {
      if (!at.parent) continue;
      const frame = byName.get(at.name) || new Frame(this, at.name, noWeight(), noWeight());
      byName.set(at.name, frame);
      addTo(frame.total, weight);
      frame.isInlined = at.isInlined && (frame.isInlined || !frame.climbers);
      frame.climbers = frame.climbers || [];
      frame.climbers.push({at: at.parent, weight});
    }
    this.below = heaviestFirst(Array.from(byName.values()));
  }

  /** @returns {Frame[]} From the root to this one. */
  path() {
    const path = [];
    for (let at = /** @type {Frame | null} */ (this); at; at = at.parent) path.push(at);
    return path.reverse();
  }
}

/** @type {<T extends Neighbour>(items: T[]) => T[]} */
function heaviestFirst(items) {
  return items.sort(
      (a, b) => Number(a.name === SMALL) - Number(b.name === SMALL) ||
          b.total[AFTER] - a.total[AFTER] || b.total[BEFORE] - a.total[BEFORE] || a.name - b.name);
}

// The samples of one choice of command or thread, and of time.
class View {
  /**
   * @param {ViewFacts} stored
   * @param {Findings | null} findings
   */
  constructor(stored, findings) {
    this.stored = stored;
    this.findings = findings;
    this.hasWaits = DATA.hasWaits && !findings;
    this.sideNames = ['before', 'after'];
    /** @type {Map<number, Row>} Exact in a stored view, whatever the tree lacks. */
    this.rows = new Map();
    /** @type {Frame[]} Each comes after its caller. */
    this.frames = [];
    /** @type {Frame | null} */
    this.inverted = null;
  }

  get root() {
    return this.frames[0];
  }

  /** @type {(parent: Frame | null, name: number, total: Sides, self: Sides) => Frame} */
  addFrame(parent, name, total, self) {
    const frame = new Frame(parent, Math.abs(name), total, self);
    frame.isInlined = name < 0;
    if (parent) parent.below.push(frame);
    this.frames.push(frame);
    return frame;
  }

  /** @param {boolean} isSorted  Whether the frames were added from the heaviest on. */
  finishTree(isSorted) {
    for (const frame of this.frames.slice()) {
      const rest =
          restOf(frame.total, [frame.self].concat(frame.below.map((child) => child.total)));
      if (rest) this.addFrame(frame, SMALL, rest, rest);
      if (!isSorted) heaviestFirst(frame.below);
    }
  }

  /** @type {(name: number) => number[]} 1 or -1 beyond noise: alone, and with its callees. */
  trendsOf(name) {
    return TRENDS.get(name) || [0, 0];
  }

  /** @type {(weights: Sides, side: number) => number} */
  percent(weights, side) {
    return 100 * weights[side] / (this.root.total[side] || 1);
  }

  /** @type {(weights: Sides, side: number) => number} In percent of the base's whole total. */
  points(weights, side) {
    return weights[side] * this.stored.worth[side] /
        (this.findings && this.findings.periodsPerPoint[side] || 1);
  }

  /** @param {Sides} weights */
  change(weights) {
    return this.points(weights, AFTER) - this.points(weights, BEFORE);
  }

  /** @type {(weights: Sides, expected: number) => number} As Comparison::PathNoise::trend_of. */
  trend(weights, expected) {
    if (!this.findings || expected === 0) return 0;
    const {machineFactor, variancePerPoint, score} = this.findings;
    const points = [this.points(weights, BEFORE), this.points(weights, AFTER)];
    const higher = expected > 0 ? AFTER : BEFORE;
    const variance =
        points[BEFORE] * variancePerPoint[BEFORE] + points[AFTER] * variancePerPoint[AFTER];
    return points[higher] / machineFactor[higher] - points[1 - higher] >
            score * Math.sqrt(variance) ?
        expected :
        0;
  }

  /** @param {Frame} frame  Its trend is its function's or else its caller's, if it bears it out. */
  trendOf(frame) {
    /** @type {Frame[]} */
    const unknown = [];
    for (let at = frame; at.parent && at.trend === null; at = at.parent) unknown.push(at);
    for (const each of unknown.reverse()) {
      const [self, total] = this.trendsOf(each.name);
      each.trend = this.trend(each.total, total || self || each.parent && each.parent.trend || 0);
    }
    return frame.trend || 0;
  }

  /**
   * @param {number[]} path  Of functions. Of the commands that have it, the most changed counts.
   */
  frameAt(path) {
    const commands = this.root.below.filter((frame) => NAMES[frame.name].kind === 'c');
    let frames = [this.root].concat(commands);
    for (const name of path) {
      const below = frames.flatMap((frame) => frame.below.filter((child) => child.name === name));
      if (below.length === 0) break;
      frames = below;
    }
    return frames.sort(
        (a, b) => Math.abs(this.change(b.total)) - Math.abs(this.change(a.total)))[0];
  }

  // Its first level is exact: what the tree lacks of a function comes from the table.
  invertedRoot() {
    if (this.inverted) return this.inverted;
    /** @type {Climber[]} */
    const climbers = [];
    /** @type {Map<number, Sides>} */
    const seen = new Map();
    for (const frame of this.frames) {
      if (frame.name === SMALL || frame.self[BEFORE] + frame.self[AFTER] === 0) continue;
      climbers.push({at: frame, weight: frame.self});
      seen.set(frame.name, addTo(seen.get(frame.name) || noWeight(), frame.self));
    }
    const small = new Frame(this.root, SMALL, noWeight(), noWeight());
    for (const {name, self} of this.rows.values()) {
      const weight = restOf(self, [seen.get(name) || noWeight()]);
      if (weight)
        climbers.push(
            {at: name === SMALL ? small : new Frame(small, name, weight, weight), weight});
    }
    this.inverted = new Frame(null, 0, this.root.total, noWeight());
    this.inverted.climbers = climbers;
    return this.inverted;
  }

  /** @type {(matches: (name: number) => boolean) => Sides} Of the stacks that have a match. */
  weightWith(matches) {
    const sum = noWeight();
    for (const pending = this.root.below.slice(); pending.length > 0;) {
      const frame = /** @type {Frame} */ (pending.pop());
      if (matches(frame.name)) {
        addTo(sum, frame.total);
      } else {
        for (const child of frame.below) pending.push(child);
      }
    }
    return sum;
  }

  /** @param {number} name  Whether each of its frames is. */
  isInlined(name) {
    const own = this.frames.filter((frame) => frame.name === name);
    return own.length > 0 && own.every((frame) => frame.isInlined);
  }

  /** @type {(row: Row) => {callers: Neighbour[], callees: Neighbour[]}} */
  neighbours(row) {
    const callers = new Neighbours(), callees = new Neighbours();
    /** @type {Sides[]} */
    const outermost = [];
    let times = 0;
    // In a recursive stack each pair counts once, so the walk knows which are on its path.
    for (const pending = [{frame: this.root, step: 1}]; pending.length > 0;) {
      const {frame, step} = /** @type {{frame: Frame, step: number}} */ (pending.pop());
      const caller = frame.parent ? frame.parent.name : 0;
      if (frame.name === row.name) {
        if (caller !== 0) callers.pass(caller, frame.total, step);
        if (times === 0) outermost.push(frame.total);
        times += step;
      }
      if (caller === row.name) callees.pass(frame.name, frame.total, step);
      if (step < 0) continue;
      if (frame.name === row.name || caller === row.name) pending.push({frame, step: -1});
      for (const child of frame.below) pending.push({frame: child, step: 1});
    }
    const unseen = restOf(row.total, outermost);
    if (unseen) {
      callers.pass(SMALL, unseen, 0);
      const ownSeen =
          this.frames.filter((frame) => frame.name === row.name).map((frame) => frame.self);
      const below = restOf(unseen, [restOf(row.self, ownSeen) || noWeight()]);
      if (below) callees.pass(SMALL, below, 0);
    }
    return {callers: callers.list(), callees: callees.list()};
  }
}

/** @param {StoredView} stored */
function storedView(stored) {
  const view = new View(stored, DATA.findings);
  forEachStored(
      stored.rows,
      (name, samples, total, self) => view.rows.set(name, {name, samples, total, self}));
  forEachStored(
      stored.frames,
      (caller, name, total, self) => view.addFrame(view.frames[caller] || null, name, total, self));
  view.finishTree(!DATA.findings);
  return view;
}

class Neighbours {
  constructor() {
    /** @type {Map<number, Neighbour & {onPath: number}>} */
    this.sums = new Map();
  }

  /** @type {(name: number, weight: Sides, step: number) => void} `step` is -1 on the way back. */
  pass(name, weight, step) {
    const sum = this.sums.get(name) || {name, total: noWeight(), onPath: 0};
    this.sums.set(name, sum);
    if (sum.onPath === 0) addTo(sum.total, weight);
    sum.onPath += step;
  }

  list() {
    return heaviestFirst(Array.from(this.sums.values()));
  }
}
