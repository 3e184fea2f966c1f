// Draws the activity, the heat map and the threads' lanes, and lets the reader pick a range of
// time.
/* global DATA, NAMES, STATES, byId, element */
/* exported Timeline */

/**
 * @typedef {object} TimeScene
 * @property {number} view
 * @property {Bins | null} range
 * @property {boolean} isDark
 */

const LANE_HEIGHT = 12, ACTIVITY_HEIGHT = 30;  // As in page.css.
const STATE_COLOURS = ['#f29a2e', '#f29a2e', '#3aa866', '#7fa9e8', '#8a5fc9'];

/** @type {(canvas: HTMLElement, width: number, height: number) => CanvasRenderingContext2D} */
function emptyCanvas(canvas, width, height) {
  return /** @type {CanvasRenderingContext2D} */ (
      /** @type {HTMLCanvasElement} */ (Object.assign(canvas, {width, height})).getContext('2d'));
}

/** @param {Float64Array[]} states  Returns the highest sum of a column. */
function peakOf(states) {
  const [first, ...others] = states.filter(Boolean);
  return (first || new Float64Array())
      .reduce(
          (most, weight, at) =>
              Math.max(most, others.reduce((sum, more) => sum + more[at], weight)),
          0);
}

/**
 * @type {(canvas: HTMLElement, states: Float64Array[], width: number, height: number, peak:
 *     number) => void}
 */
function drawStacked(canvas, states, width, height, peak) {
  const pen = emptyCanvas(canvas, width, height), tops = new Float64Array(width).fill(height);
  states.forEach((sums, state) => {
    pen.fillStyle = STATE_COLOURS[state];
    sums.forEach((weight, x) => {
      const size = height * weight / peak;
      if (size > 0) pen.fillRect(x, tops[x] -= size, 1, size);
    });
  });
}

class Timeline {
  /**
   * @param {TimelineData} data
   * @param {(range: Bins | null, name?: number) => void} choose
   * @param {(view: number) => void} chooseView
   */
  constructor(data, choose, chooseView) {
    const {binLength, firstBin, binCount} = data.stored;
    this.data = data;
    this.choose = choose;
    this.chooseView = chooseView;
    // A column of the heat map is a second, or a tenth of one in a short run.
    this.rows = (binCount * binLength < 1e10 ? 1e8 : 1e9) / binLength;
    while (this.rows < 5) this.rows *= 10;
    this.rows = Math.round(this.rows);
    // The axis has whole columns.
    this.before = firstBin % this.rows;
    this.length = Math.ceil((this.before + binCount) / this.rows) * this.rows;
    /** @type {TimeScene} */
    this.scene = {view: -1, range: null, isDark: false};
    /** @type {Float64Array[]} By state and bin. */
    this.states = [];
    this.cursor = this.anchor = this.lastSpike = 0;
    this.pane = byId('tracks');
    byId('timeline').hidden = false;
    byId('io').hidden = !DATA.hasWaits;
    byId('spike').hidden = byId('spike-track').hidden = data.stored.spikes.length === 0;
    byId('lanes').hidden = data.stored.lanes.length < 2 && !DATA.hasWaits;
    byId('heat-label').textContent = `${this.lengthText(this.rows)} a column`;
    this.markSpikes();
    this.listen();
  }

  /** @param {number} bins */
  lengthText(bins) {
    const milliseconds = bins * this.data.stored.binLength / 1e6;
    return milliseconds < 1000 ? `${milliseconds} ms` : `${milliseconds / 1000} s`;
  }

  /** @param {number} bin */
  percentAt(bin) {
    return 100 * (this.before + bin) / this.length + '%';
  }

  /** @param {number} index */
  spikeBins(index) {
    const {start, end} = this.data.stored.spikes[index];
    return this.data.binsOf(start / 1e9, end / 1e9) || this.data.whole;
  }

  markSpikes() {
    this.data.stored.spikes.forEach(({name, start, end}, index) => {
      const bins = this.spikeBins(index), mark = element('button', '', NAMES[name].own);
      mark.title = `A spike in ${NAMES[name].own}: ${(end - start) / 1e6} ms at +${start / 1e9} s`;
      // A mark would cover the one before it, which then gets both names.
      const last = byId('spikes').lastElementChild;
      if (last && bins.first - this.spikeBins(index - 1).first < this.length / 200)
        return last.append(', ' + NAMES[name].own);
      mark.tabIndex = -1;
      mark.style.left = this.percentAt(bins.first);
      mark.addEventListener('click', () => this.choose(bins, name));
      byId('spikes').append(mark);
    });
  }

  /** @param {number} step  1 or -1 */
  goToSpike(step) {
    const {spikes} = this.data.stored, {range} = this.scene;
    if (spikes.length === 0) return;
    const order = spikes.map((_, index) => step > 0 ? index : spikes.length - 1 - index);
    // Several may start together.
    const isPast = (/** @type {number} */ index) =>
        range && step * (this.spikeBins(index).first - range.first || index - this.lastSpike) > 0;
    const next = order.find(isPast);
    const index = this.lastSpike = next === undefined ? order[0] : next;
    this.choose(this.spikeBins(index), spikes[index].name);
  }

  listen() {
    this.pane.addEventListener('pointerdown', (down) => {
      const canvas = down.target;
      if (!(canvas instanceof HTMLCanvasElement) || down.button !== 0) return;
      const anchor = this.binAt(canvas, down);
      canvas.setPointerCapture(down.pointerId);
      canvas.onpointermove = (move) => this.mark(this.between(anchor, this.binAt(canvas, move)));
      canvas.onpointerup = canvas.onpointercancel = (up) => {
        canvas.onpointermove = canvas.onpointerup = canvas.onpointercancel = null;
        const isClick = Math.hypot(up.clientX - down.clientX, up.clientY - down.clientY) < 3;
        this.mark(this.scene.range);
        if (up.type === 'pointerup')
          this.choose(isClick ? null : this.between(anchor, this.binAt(canvas, up)));
      };
    });
    this.pane.addEventListener('mousemove', (event) => {
      const canvas = event.target;
      if (canvas instanceof HTMLCanvasElement)
        canvas.title = `+${this.data.secondsAt(this.binAt(canvas, event))} s`;
    });
    this.pane.addEventListener('keydown', (event) => this.press(event));
  }

  /** @type {(one: number, other: number) => Bins} */
  between(one, other) {
    return {first: Math.min(one, other), end: Math.max(one, other) + 1};
  }

  /** @param {number} bin */
  withinRun(bin) {
    return Math.max(0, Math.min(bin, this.data.stored.binCount - 1));
  }

  /** @type {(canvas: HTMLElement, event: MouseEvent) => number} */
  binAt(canvas, {clientX, clientY}) {
    const {left, top, width, height} = canvas.getBoundingClientRect();
    const place = Math.floor((clientX - left) / width * this.length);
    const row =
        Math.max(0, Math.min(Math.floor((clientY - top) / height * this.rows), this.rows - 1));
    return this.withinRun(
        (canvas.id === 'heat' ? Math.floor(place / this.rows) * this.rows + row : place) -
        this.before);
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const {binCount} = this.data.stored, stride = Math.ceil(binCount / 50);
    const move = new Map([
                   ['ArrowLeft', -stride], ['ArrowRight', stride], ['ArrowUp', -1],
                   ['ArrowDown', 1], ['Home', -binCount], ['End', binCount]
                 ]).get(event.key);
    if (event.key === 'Escape' && this.scene.range) {
      event.stopPropagation();
      this.choose(null);
    }
    if (!move || event.altKey) return;
    event.preventDefault();
    this.cursor = Math.max(0, Math.min(this.cursor + move, binCount));
    if (!event.shiftKey) this.anchor = this.cursor;
    const first = Math.min(this.anchor, this.cursor), end = Math.max(this.anchor, this.cursor);
    if (event.shiftKey) this.choose(first < end ? {first, end} : null);
    this.mark(this.scene.range);
    if (!event.shiftKey)
      byId('range').textContent =
          `At +${this.data.secondsAt(this.cursor)} s. Shift and the arrow keys select a range.`;
  }

  /** @param {TimeScene} scene */
  show(scene) {
    const {view} = this.scene, {range} = scene;
    this.scene = scene;
    if (scene.view !== view) this.drawTracks();
    if (range &&
        (Math.min(this.anchor, this.cursor) !== range.first ||
         Math.max(this.anchor, this.cursor) !== range.end))
      [this.anchor, this.cursor] = [range.first, range.end];
    this.mark(range);
  }

  drawTracks() {
    const {data, scene: {view}} = this;
    // Each column of pixels has equally many bins, so that a steady run is flat.
    const binsEach = Math.ceil(this.length / 1000), width = Math.ceil(this.length / binsEach);
    const lanes = data.sums(view, (bin) => Math.floor((this.before + bin) / binsEach), width, true);
    const states = STATES.map(
        (_, state) => new Float64Array(width).map(
            (_zero, x) =>
                lanes.reduce((sum, lane) => sum + (lane[state] ? lane[state][x] : 0), 0)));
    const peak = peakOf(states), full = binsEach * data.stored.binLength / data.stored.worth;
    drawStacked(byId('activity'), states, width, ACTIVITY_HEIGHT, peak);
    byId('activity-label').textContent =
        /clock/.test(DATA.event) ? `up to ${(peak / full).toFixed(1)} CPUs` : 'Activity';
    const lanePeak =
        DATA.unit === 'ns' ? full : lanes.reduce((most, lane) => Math.max(most, peakOf(lane)), 0);
    byId('lanes').replaceChildren();
    lanes.forEach((lane, number) => {
      const canvas = element('canvas', '');
      // The last lane may stand for many threads.
      const own = peakOf(lane);
      drawStacked(canvas, lane, width, LANE_HEIGHT - 1, own > 2 * lanePeak ? own : lanePeak);
      byId('lanes').append(
          element('div', 'track', this.laneLabel(number), element('div', 'plot marked', canvas)));
    });
    this.states = data.sums(view, (bin) => bin, data.stored.binCount, false)[0] || [];
  }

  /** @param {number} lane */
  laneLabel(lane) {
    const name = this.data.stored.lanes[lane], label = element('span', '', name);
    const view = DATA.views.findIndex((other) => other.kind === 'thread' && other.name === name);
    label.title = name;
    if (view < 0) return label;
    label.className = 'link';
    label.addEventListener('click', () => this.chooseView(view === this.scene.view ? 0 : view));
    return label;
  }

  /** @param {Bins | null} range */
  drawHeatMap(range) {
    // Threads wait all the time, so where they also run, that alone tells busy from idle.
    const [unknown, running] = this.states, {binCount} = this.data.stored;
    const states = unknown || running ? [unknown || running] : this.states;
    const pen = emptyCanvas(byId('heat'), this.length / this.rows, this.rows),
          peak = peakOf(states);
    for (let bin = 0; bin < binCount; ++bin) {
      const heat = states.reduce((sum, state) => sum + state[bin], 0) / peak,
            place = this.before + bin;
      if (!(heat > 0)) continue;
      pen.globalAlpha = range && (bin < range.first || bin >= range.end) ? 0.3 : 1;
      pen.fillStyle =
          `hsl(${40 - 40 * heat}, 90%, ${this.scene.isDark ? 15 + 40 * heat : 92 - 47 * heat}%)`;
      pen.fillRect(Math.floor(place / this.rows), place % this.rows, 1, 1);
    }
  }

  /** @param {Bins | null} range */
  mark(range) {
    const {data, pane: {style, classList}} = this, {first, end} = range || data.whole;
    style.setProperty('--from', this.percentAt(first));
    style.setProperty('--to', this.percentAt(end));
    style.setProperty('--cursor', this.percentAt(this.cursor));
    classList.toggle('ranged', range !== null);
    this.drawHeatMap(range);
    const flag = ['wall', 'off-cpu', 'latency'].includes(DATA.event) ? `--${DATA.event} ` : '';
    const [from, to] = [data.secondsAt(first), data.secondsAt(end)];
    byId('range').textContent = range ?
        `${this.lengthText(end - first)}: ${flag}--time +${from},+${to}` :
        `From +${from} to +${to} s. Drag to select a range.`;
  }
}
