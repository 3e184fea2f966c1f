// Joins the parts. All that the reader has chosen is in the URL's fragment, and nowhere else.
/* global AFTER, BEFORE, DATA, FlameGraph, FunctionTable, NAMES, SMALL, amountText, byId */
/* global element, searchFor, showDetails, showFindings, weightText, STORED_SIZE, storedView */
/* global RangeView, Timeline, TimelineData, capitalized, wakerNodes */

/** @typedef {typeof USUAL} Choices */
const USUAL = {
  view: '0',
  zoom: '',  // The names on the path to the zoomed frame, as numbers.
  search: '',
  invert: DATA.startsInverted ? '1' : '0',
  base: '0',
  sort: 'self',
  function: '',
  theme: '',
  time: '',  // The start and the end of a range, in seconds from the first sample.
  compare: '0',
};

const SCROLLED_PANES = ['flame', 'functions', 'details'];

/** @returns {Choices} */
function choicesInUrl() {
  return Object.assign({}, USUAL, Object.fromEntries(new URLSearchParams(location.hash.slice(1))));
}

/** @type {(pattern: string) => ((name: number) => boolean) | null} Of functions alone. */
function matcherOf(pattern) {
  const matches = searchFor(pattern);
  if (!matches) return null;
  const found = NAMES.map(({full, kind}, name) => name > SMALL && kind !== 'c' && matches(full));
  return (name) => found[name];
}

/** @param {View} view */
function totalsText(view) {
  if (view.root.total[BEFORE] + view.root.total[AFTER] === 0)
    return view instanceof RangeView ? 'No samples in the range' : '';
  if (DATA.findings && view.stored.kind === 'all') return DATA.findings.totals;
  const unit = DATA.unit === 'ns' || DATA.unit === 'bytes' || !DATA.unit ? '' : ' ' + DATA.unit;
  /** @param {number} side */
  const on = (side) => amountText(view, view.root.total, side) + unit;
  const event = DATA.event ? ' of ' + DATA.event : ' in weight';
  if (view.findings)
    return `${on(BEFORE)} ${view.sideNames[BEFORE]}, ${on(AFTER)} ${view.sideNames[AFTER]}`;
  const {samples} = view.stored;
  return on(AFTER) + event +
      (samples > 0 ? `, in ${samples.toLocaleString('en')} sample${samples > 1 ? 's' : ''}` : '') +
      (view instanceof RangeView ? ', in the range' : '');
}

/** @param {number[]} amounts  Of each view. */
function labelViews(amounts) {
  for (const option of Array.from(byId('view').querySelectorAll('option'))) {
    const view = DATA.views[Number(option.value)];
    const percent = 100 * amounts[Number(option.value)] / (amounts[0] || 1);
    option.text = view.kind === 'all' ? 'All samples' : `${view.name} (${percent.toFixed(1)}%)`;
  }
}

/** @param {Choices} choices */
function fragmentOf(choices) {
  const usual = new Map(Object.entries(USUAL));
  return '#' +
      new URLSearchParams(
             Object.entries(choices).filter(([key, value]) => value !== usual.get(key)));
}

/** @param {Frame} frame */
function zoomOf(frame) {
  return frame.path().slice(1).map((step) => step.name).join('.');
}

function fillHeading() {
  byId('notes').append(...DATA.notes.map((note) => element('p', '', note)));
  const options = DATA.views.map((_, index) => new Option('', String(index)));
  byId('view').append(options[0]);
  for (const [kind, label] of [['command', 'Commands'], ['thread', 'Threads']]) {
    const group =
        element('optgroup', '', ...options.filter((_, index) => DATA.views[index].kind === kind));
    group.setAttribute('label', label);
    if (group.childElementCount > 0) byId('view').append(group);
  }
  byId('view').hidden = options.length === 1;
}

class App {
  constructor() {
    /** @type {View[]} */
    this.views = [];
    this.choices = choicesInUrl();
    this.matches = matcherOf(this.choices.search);
    this.times = DATA.timeline && new TimelineData(DATA.timeline);
    this.timeline = this.times &&
        new Timeline(this.times, (range, name) => this.goToRange(range, name),
                     (view) => this.go({view: String(view), zoom: ''}));
    /** @type {{key: string, view: View} | null} */
    this.ranged = null;
    this.isTyping = false;
    this.darkness = matchMedia('(prefers-color-scheme: dark)');
    this.search = /** @type {HTMLInputElement} */ (byId('search'));
    this.chooser = /** @type {HTMLSelectElement} */ (byId('view'));
    fillHeading();
    if (DATA.findings)
      showFindings(DATA.findings, this.wholeView(0), (frame, side) => this.linkTo(frame, side));
    this.table = new FunctionTable((sort) => this.go({sort}), (name) => this.pick(name));
    this.flame = new FlameGraph(this.scene(), (frame) => this.zoomTo(frame));
    this.listen();
    this.show(null);
  }

  listen() {
    const flip = (/** @type {string} */ value) => value === '1' ? '0' : '1';
    /** @type {[string, string, () => void][]} */
    const buttons = [
      ['invert', 'i', () => this.go({invert: flip(this.choices.invert), zoom: ''})],
      ['base', 'b', () => this.view().findings && this.go({base: flip(this.choices.base)})],
      ['reset', 'Escape', () => this.go({zoom: ''})],
      ['theme', 't', () => this.go({theme: this.isDark() ? 'light' : 'dark'})],
      ['compare', 'c', () => this.range() && this.flipComparison()],
      ['whole', 'w', () => this.goToRange(null)],
      ['spike', 'n', () => this.timeline && this.timeline.goToSpike(1)],
      ['', 'p', () => this.timeline && this.timeline.goToSpike(-1)],
    ];
    for (const [id, , act] of buttons) {
      if (id) byId(id).addEventListener('click', act);
    }
    addEventListener('keydown', (event) => {
      if (event.ctrlKey || event.metaKey || event.altKey || event.target === this.chooser) return;
      if (event.target === this.search) {
        if (event.key === 'Enter' || (event.key === 'Escape' && !this.search.value))
          byId('flame').focus();
      } else if (event.key === '/') {
        event.preventDefault();
        this.search.focus();
        this.search.select();
      } else {
        for (const [, key, act] of buttons) {
          if (key === event.key) act();
        }
      }
    });
    this.search.addEventListener('input', () => this.go({search: this.search.value}));
    this.search.addEventListener('blur', () => this.isTyping = false);
    this.chooser.addEventListener('change', () => this.go({view: this.chooser.value, zoom: ''}));
    addEventListener('popstate', ({state}) => {
      this.isTyping = false;
      this.take(choicesInUrl());
      if (!state) return;
      this.flame.addRowsTo(state[SCROLLED_PANES.indexOf('flame')]);
      SCROLLED_PANES.forEach((id, index) => byId(id).scrollTop = state[index]);
    });
    this.darkness.addEventListener('change', () => this.show(this.choices));
  }

  /** @param {Partial<Choices>} changes */
  go(changes) {
    const choices = Object.assign({}, this.choices, changes);
    if (fragmentOf(choices) === fragmentOf(this.choices)) return;
    // Each change is one step of the history, but for the further letters of a search.
    const isStep = !this.isTyping || !changes.search;
    this.isTyping = Boolean(changes.search);
    try {
      if (isStep) history.replaceState(SCROLLED_PANES.map((id) => byId(id).scrollTop), '');
      history[isStep ? 'pushState' : 'replaceState'](null, '', fragmentOf(choices));
    } catch (error) {
      // A sandboxed frame may keep no history, and the page still works.
    }
    this.take(choices);
  }

  /** @param {Choices} choices */
  take(choices) {
    const before = this.choices;
    this.choices = choices;
    if (choices.search !== before.search) this.matches = matcherOf(choices.search);
    this.show(before);
  }

  /** @param {number} name */
  pick(name) {
    if (this.view().rows.has(name)) this.go({function: String(name)});
  }

  /** @param {Bins | null} range */
  goToRange(range, name = 0) {
    const {times} = this;
    if (!times) return;
    if (!range) return this.go({time: '', compare: '0', base: '0'});
    const time = `${times.secondsAt(range.first)}-${times.secondsAt(range.end)}`;
    this.go(name ? {time, function: String(name), zoom: ''} : {time});
  }

  // What a spike changes is seldom one function's self time.
  flipComparison() {
    const isOn = this.choices.compare === '1';
    this.go({compare: isOn ? '0' : '1', base: '0', sort: isOn ? 'self' : 'total'});
  }

  range() {
    const [start, end] = this.choices.time.split('-').map(Number);
    return this.times && this.times.binsOf(start, end);
  }

  /** @param {number} name */
  wakerNodes(name) {
    const {times} = this;
    if (!times) return [];
    const sums = times.wakersOf(this.viewIndex(), this.range() || times.whole, name);
    return wakerNodes(times, this.view(), sums, (stack) => {
      const frame = this.wholeView(0).frameAt(stack);
      return frame.name === stack[stack.length - 1] ? this.linkTo(frame, AFTER) : null;
    });
  }

  /** @param {Frame} frame */
  zoomTo(frame) {
    this.go({
      zoom: zoomOf(frame),
      function: this.view().rows.has(frame.name) ? String(frame.name) : this.choices.function
    });
  }

  /** @type {(frame: Frame, side: number) => HTMLElement} The frame is one of all samples. */
  linkTo(frame, side) {
    const changes = {
      view: '0',
      invert: '0',
      base: side === BEFORE ? '1' : '0',
      zoom: zoomOf(frame),
      function: String(frame.name)
    };
    const link = element('a', '');
    link.setAttribute('href', fragmentOf(Object.assign({}, USUAL, changes)));
    link.addEventListener('click', (event) => {
      event.preventDefault();
      this.go(changes);
      byId('flame').scrollIntoView({block: 'nearest'});
    });
    return link;
  }

  viewIndex() {
    return DATA.views[Number(this.choices.view)] ? Number(this.choices.view) : 0;
  }

  /** @param {number} index */
  wholeView(index) {
    this.views[index] = this.views[index] || storedView(DATA.views[index]);
    return this.views[index];
  }

  view() {
    const range = this.range(), {view, time, compare} = this.choices;
    if (!range || !this.times) return this.wholeView(this.viewIndex());
    const key = [view, time, compare].join();
    if (!this.ranged || this.ranged.key !== key)
      this.ranged = {
        key,
        view: new RangeView(this.times, this.viewIndex(), range, compare === '1')
      };
    return this.ranged.view;
  }

  /** @param {number} side */
  viewAmounts(side) {
    const range = this.range();
    if (range && this.times) return this.times.viewWeights(range);
    return DATA.views.map(
        (view) => view.frames[side === AFTER ? STORED_SIZE - 2 : 2] * view.worth[side]);
  }

  isDark() {
    return this.choices.theme ? this.choices.theme === 'dark' : this.darkness.matches;
  }

  /** @returns {Scene} */
  scene() {
    const view = this.view();
    const side = view.findings && this.choices.base === '1' ? BEFORE : AFTER;
    let zoomed = this.choices.invert === '1' ? view.invertedRoot() : view.root;
    for (const name of this.choices.zoom.split('.')) {
      const child = zoomed.children().find((frame) => String(frame.name) === name);
      if (!child || child.total[side] === 0) break;
      zoomed = child;
    }
    return {
      view,
      zoomed,
      side,
      matches: this.matches,
      selected: Number(this.choices.function),
      isDark: this.isDark()
    };
  }

  /** @param {Choices | null} before */
  show(before) {
    const {choices, matches} = this, scene = this.scene(), {view} = scene;
    /** @param {(keyof Choices)[]} keys */
    const changed = (...keys) => !before || keys.some((key) => before[key] !== choices[key]);
    document.documentElement.classList.toggle('dark', scene.isDark);
    byId('theme').textContent = scene.isDark ? 'Light' : 'Dark';
    byId('invert').setAttribute('aria-pressed', String(choices.invert === '1'));
    byId('base').setAttribute('aria-pressed', String(scene.side === BEFORE));
    // A disabled button would lose the focus.
    byId('reset').setAttribute('aria-disabled', String(!scene.zoomed.parent));
    byId('base').textContent = capitalized(view.sideNames[BEFORE]);
    byId('base').hidden = byId('legend').hidden = !view.findings;
    byId('waits').hidden = !view.hasWaits;
    const range = this.range();
    for (const id of ['compare', 'whole']) byId(id).setAttribute('aria-disabled', String(!range));
    byId('compare').setAttribute('aria-pressed', String(Boolean(range && view.findings)));
    if (this.timeline && (changed('view', 'time') || this.timeline.scene.isDark !== scene.isDark))
      this.timeline.show({view: this.viewIndex(), range, isDark: scene.isDark});
    const isNewView = changed('view', 'time', 'compare');
    byId('totals').textContent = totalsText(view);
    this.chooser.value = String(this.viewIndex());
    if (this.search.value !== choices.search) this.search.value = choices.search;
    if (isNewView || changed('search', 'sort')) this.table.show(view, choices.sort, matches);
    if (changed('search', 'sort')) byId('functions').scrollTop = 0;
    if (isNewView || changed('search')) this.showMatched(view);
    // Until one is picked, the first of the table is shown.
    const first = this.table.rows.find((row) => row.name !== SMALL);
    const name = view.rows.has(scene.selected) || !first ? scene.selected : first.name;
    if (changed('base', 'time')) labelViews(this.viewAmounts(scene.side));
    if (isNewView || changed('base') || name !== this.table.selected)
      showDetails(scene, name, this.wakerNodes(name), (other) => this.pick(other));
    this.table.select(name);
    this.flame.show(scene);
  }

  /** @param {View} view */
  showMatched(view) {
    const {matches} = this, {rows} = this.table;
    if (!matches || rows.length === 0) {
      byId('matched').textContent = matches ? 'No function matches' : '';
      return;
    }
    // The tree lacks the smallest paths, so only one function's weight is sure to be exact.
    const isExact = (rows.length === 1 && !(view instanceof RangeView)) ||
        !view.frames.some((frame) => frame.name === SMALL);
    const weight = rows.length === 1 ? rows[0].total : view.weightWith(matches);
    byId('matched').textContent =
        `${rows.length} matching, in ${isExact ? '' : 'at least '}${weightText(view, weight)}`;
  }
}

new App();
