// The weights over time, as html_timeline.cpp writes them, and the views of a range of time.
/* global AFTER, BEFORE, DATA, NAMES, PREEMPTED, SMALL, STORED_SIZE, View, WAITING, addTo */
/* global noWeight */
/* exported RangeView, STATES, TimelineData */

/**
 * @typedef {object} StoredTimeline
 * @property {string[]} lanes
 * @property {number[][]} threads  Each is its lane, and the views other than the first that hold
 * it.
 * @property {{name: number, comm: string, stack: number[]}[]} wakers  The first stands for none.
 * @property {{name: number, start: number, end: number}[]} spikes  In ns from the first sample.
 * @property {number} binLength  In ns.
 * @property {number} firstBin
 * @property {number} binCount
 * @property {number} worth  Of one unit of weight.
 * @property {number} samplesPerUnit
 * @property {number[][]} series  Each is a frame of the first view; the name of the leaf, if the
 *     stack goes on below that frame; a thread, a state and a waker; and then the weights of
 *     consecutive bins, where a negative number skips so many.
 *
 * @typedef {{first: number, end: number}} Bins  From the timeline's first.
 */

const FRAME = 0, LEAF = 1, THREAD = 2, STATE = 3, WAKER = 4, FIRST_WEIGHT = 5;
// As ThreadState.
const STATES = ['', 'running', 'waiting for a CPU', 'sleeping', 'waiting for I/O'];
const RUNNING_STATE = 1, PREEMPTED_STATE = 2;

/** @type {(series: number[], visit: (bin: number, weight: number) => void) => void} */
function forEachWeight(series, visit) {
  for (let at = FIRST_WEIGHT, bin = 0; at < series.length; ++at) {
    if (series[at] < 0) {
      bin -= series[at];
    } else {
      visit(bin++, series[at]);
    }
  }
}

/** @type {(series: number[], bins: Bins) => number} */
function weightIn(series, {first, end}) {
  let sum = 0;
  for (let at = FIRST_WEIGHT, bin = 0; at < series.length && bin < end; ++at) {
    if (series[at] < 0) {
      bin -= series[at];
    } else if (bin++ >= first) {
      sum += series[at];
    }
  }
  return sum;
}

/** @param {number} frame  Of the first view. */
const callerOf = (frame) => DATA.views[0].frames[frame * STORED_SIZE];
/** @param {number} frame  Returns a negative name if it is inlined. */
const storedNameOf = (frame) => DATA.views[0].frames[frame * STORED_SIZE + 1];

class TimelineData {
  /** @param {StoredTimeline} stored */
  constructor(stored) {
    this.stored = stored;
    this.whole = {first: 0, end: stored.binCount};
  }

  /** @param {number} bin */
  secondsAt(bin) {
    return (this.stored.firstBin + bin) * this.stored.binLength / 1e9;
  }

  /** @type {(start: number, end: number) => Bins | null} The bins that these seconds touch. */
  binsOf(start, end) {
    const {binLength, firstBin, binCount} = this.stored;
    /** @param {number} seconds */
    const place = (seconds) => Math.round(seconds * 1e9) / binLength - firstBin;
    const bins = {
      first: Math.max(0, Math.floor(place(start))),
      end: Math.min(binCount, Math.ceil(place(end)))
    };
    return bins.first < bins.end ? bins : null;
  }

  /** @param {number} view */
  seriesOf(view) {
    const isIn = this.stored.threads.map((thread) => view === 0 || thread.includes(view, 1));
    return this.stored.series.filter((series) => isIn[series[THREAD]]);
  }

  /** @param {Bins} bins  Returns the weight of each view. */
  viewWeights(bins) {
    const ofThreads = this.stored.threads.map(() => 0), ofViews = DATA.views.map(() => 0);
    for (const series of this.stored.series) ofThreads[series[THREAD]] += weightIn(series, bins);
    this.stored.threads.forEach((thread, index) => {
      for (const view of [0, ...thread.slice(1)]) ofViews[view] += ofThreads[index];
    });
    return ofViews;
  }

  /**
   * @type {(view: number, columnOf: (bin: number) => number, columns: number, byLane: boolean) =>
   *     Float64Array[][]} By lane, by state and by column. What has no weight is left empty.
   */
  sums(view, columnOf, columns, byLane) {
    /** @type {Float64Array[][]} */
    const lanes = [];
    for (const series of this.seriesOf(view)) {
      const lane = byLane ? this.stored.threads[series[THREAD]][0] : 0;
      const states = lanes[lane] = lanes[lane] || [];
      const sums = states[series[STATE]] = states[series[STATE]] || new Float64Array(columns);
      forEachWeight(series, (bin, weight) => sums[columnOf(bin)] += weight);
    }
    return lanes;
  }

  /** @type {(view: number, bins: Bins, name: number) => [number, number][]} With their weights. */
  wakersOf(view, bins, name) {
    /** @type {Map<number, number>} */
    const sums = new Map();
    for (const series of this.seriesOf(view)) {
      if (series[WAKER] === 0) continue;
      let frame = series[FRAME];
      while (frame !== 0 && Math.abs(storedNameOf(frame)) !== name) frame = callerOf(frame);
      const weight = frame !== 0 || series[LEAF] === name ? weightIn(series, bins) : 0;
      if (weight > 0) sums.set(series[WAKER], (sums.get(series[WAKER]) || 0) + weight);
    }
    return Array.from(sums).sort((a, b) => b[1] - a[1]);
  }
}

// The samples of a view in a range of time, alone or compared with the rest of the run.
class RangeView extends View {
  /**
   * @param {TimelineData} data
   * @param {number} index
   * @param {Bins} bins
   * @param {boolean} wantsComparison
   */
  constructor(data, index, bins, wantsComparison) {
    const {kind, name, frames} = DATA.views[index], {worth, samplesPerUnit} = data.stored;
    super({kind, name, samples: 0, worth: [worth, worth]}, null);
    this.sideNames = ['elsewhere', 'in the range'];
    // As in the stored view, a lone command has no frame.
    this.showsCommands =
        frames.length > STORED_SIZE && NAMES[Math.abs(frames[STORED_SIZE + 1])].kind === 'c';
    /** @type {Frame[]} By the frames of the first view. */
    this.made = [this.addFrame(null, 0, noWeight(), noWeight())];
    const all = data.seriesOf(index);
    const isCompared = wantsComparison &&
        all.some((series) => weightIn(series, data.whole) > weightIn(series, bins));
    for (const series of all) {
      const inside = weightIn(series, bins), state = series[STATE];
      const weight = [0, inside, 0];
      if (isCompared) {
        weight[BEFORE] = weightIn(series, data.whole) - inside;
      } else if (state > RUNNING_STATE) {
        weight[WAITING] = inside;
        weight[PREEMPTED] = state === PREEMPTED_STATE ? inside : 0;
      }
      if (weight[BEFORE] + inside > 0) this.addStack(series[FRAME], series[LEAF], weight);
    }
    this.sumTotals();
    this.finishTree(false);
    if (samplesPerUnit === 1 && !DATA.hasWaits) {
      this.stored.samples = this.root.total[AFTER];
      for (const row of this.rows.values()) row.samples = row.self[AFTER];
    }
    if (isCompared) this.compareByShare(DATA.hasWaits ? worth / 1e6 : samplesPerUnit);
  }

  /** @param {number} number  Of a frame of the first view. */
  frameFor(number) {
    const missing = [];
    for (let at = number; !this.made[at]; at = callerOf(at)) missing.push(at);
    for (const at of missing.reverse()) {
      const caller = this.made[callerOf(at)], name = storedNameOf(at);
      this.made[at] = NAMES[Math.abs(name)].kind === 'c' && !this.showsCommands ?
          caller :
          this.addFrame(caller, name, noWeight(), noWeight());
    }
    return this.made[number];
  }

  /** @param {number} name */
  rowFor(name) {
    const row = this.rows.get(name) || {name, samples: 0, total: noWeight(), self: noWeight()};
    this.rows.set(name, row);
    return row;
  }

  /** @type {(number: number, leaf: number, weight: Sides) => void} */
  addStack(number, leaf, weight) {
    const frame = this.frameFor(number);
    addTo(frame.total, weight);
    if (leaf === 0) {
      addTo(frame.self, weight);
      return;
    }
    addTo(this.rowFor(leaf).self, weight);
    let caller = /** @type {Frame | null} */ (frame);
    while (caller && (leaf === SMALL || caller.name !== leaf)) caller = caller.parent;
    if (!caller) addTo(this.rowFor(leaf).total, weight);
  }

  sumTotals() {
    for (const frame of this.frames.slice().reverse()) {
      if (frame.parent) addTo(frame.parent.total, frame.total);
    }
    // A recursive function counts once.
    const onPath = new Int32Array(NAMES.length);
    for (const pending = this.root.below.map((frame) => ({frame, step: 1})); pending.length > 0;) {
      const {frame, step} = /** @type {{frame: Frame, step: number}} */ (pending.pop());
      onPath[frame.name] += step;
      if (step < 0) continue;
      if (NAMES[frame.name].kind !== 'c') {
        const row = this.rowFor(frame.name);
        addTo(row.self, frame.self);
        if (onPath[frame.name] === 1) addTo(row.total, frame.total);
      }
      pending.push({frame, step: -1});
      for (const child of frame.below) pending.push({frame: child, step: 1});
    }
  }

  /** @param {number} samplesPerUnit */
  compareByShare(samplesPerUnit) {
    const totals = this.root.total.slice(0, 2);
    this.hasWaits = false;
    this.findings = {
      headline: '',
      reasons: [],
      warnings: [],
      totals: '',
      links: [],
      isByShare: true,
      periodsPerPoint: totals.map((total) => total * this.stored.worth[AFTER] / 100),
      machineFactor: [1, 1],
      variancePerPoint: totals.map((total) => 100 / (total * samplesPerUnit || 1)),
      score: 3
    };
  }

  /** @param {number} name */
  trendsOf(name) {
    const row = this.rows.get(name);
    /** @param {Sides} weights */
    const trend = (weights) => this.trend(weights, Math.sign(this.change(weights)));
    return row ? [trend(row.self), trend(row.total)] : [0, 0];
  }
}
