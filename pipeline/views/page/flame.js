// Shows the flame graph as rows of flex boxes. The script lists each row's frames with their
// weights, and the browser places them. Only the rows in sight are made, so the depth and the size
// of the tree cost little.
/* global DATA, NAMES, PREEMPTED, WAITING, byId, element, fullName, inlinedMark, nameNodes */
/* global isShownWhole, weightText */
/* exported FlameGraph */

/**
 * @typedef {object} Scene
 * @property {View} view
 * @property {Frame} zoomed
 * @property {number} side  That gives the widths.
 * @property {((name: number) => boolean) | null} matches
 * @property {number} selected  A name, or zero.
 * @property {boolean} isDark
 *
 * @typedef {object} Cell  A box, or the gap between two.
 * @property {Frame | null} frame  Null for a gap.
 * @property {number} weight
 * @property {boolean} isSlivers  Several frames too narrow to see. `frame` is the first of them.
 */

const ROW = 20;                                               // As in page.css.
const LEAST_BOX = 0.5, LEAST_OUTLINED = 3, LEAST_LABEL = 26;  // In pixels.

/** @param {string} text */
function hashOf(text) {
  let hash = 2166136261;
  for (let at = 0; at < text.length; ++at) hash = Math.imul(hash ^ text.charCodeAt(at), 16777619);
  return hash >>> 0;
}

// Warm for user code, of which standard libraries are pale, and cool for the kernel. The functions
// of one scope share a hue.
/** @type {(name: number, isDark: boolean) => string} */
function colourOfName(name, isDark) {
  const {own, scope, kind} = NAMES[name];
  if (kind === 'c' || kind === 'o') return `hsl(220, 6%, ${isDark ? 29 : 85}%)`;
  const hue = (kind === 'k' && !DATA.hasWaits ? 170 : 12) + hashOf(scope || own) % 40;
  const [saturation, light] =
      kind === 'u' ? (isDark ? [65, 29] : [95, 68]) : (isDark ? [26, 21] : [62, 80]);
  return `hsl(${hue}, ${saturation}%, ${light + hashOf(own) % 8}%)`;
}

/** @type {(name: number, isDark: boolean) => string} */
function colourOfWait(name, isDark) {
  const {own, kind} = NAMES[name];
  return `hsl(${208 + hashOf(own) % 20}, ${kind === 'u' ? 80 : 45}%, ${
      (isDark ? 28 : 76) + hashOf(own) % 7}%)`;
}

/** @param {Frame} frame */
function frameNodes(frame) {
  return nameNodes(frame.name).concat(inlinedMark(frame.isInlined));
}

/** @type {(strength: number, isDark: boolean) => string} From -1, shrunk most, to 1. */
function colourOfChange(strength, isDark) {
  const size = strength === 0 ? 0 : 0.3 + 0.7 * Math.sqrt(Math.min(Math.abs(strength), 1));
  const light = isDark ? 24 + 16 * size : 90 - 20 * size;
  return `hsl(${strength > 0 ? 4 : 215}, ${(isDark ? 65 : 90) * size}%, ${light}%)`;
}

/** @type {(above: Cell[], scene: Scene, pixel: number) => Cell[]} `pixel` is a pixel's weight. */
function rowBelow(above, {side, matches}, pixel) {
  /** @type {Cell[]} */
  const row = [];
  for (const cell of above) {
    let rest = cell.weight;
    /** @type {Cell[]} One for those that the search matches, and one for the others. */
    const slivers = [];
    const isOpen = !cell.isSlivers && cell.weight >= 2 * LEAST_BOX * pixel;
    for (const frame of cell.frame && isOpen ? cell.frame.children() : []) {
      const weight = frame.total[side], kind = matches && matches(frame.name) ? 1 : 0;
      rest -= weight;
      if (weight >= LEAST_BOX * pixel)
        row.push({frame, weight, isSlivers: false});
      else if (slivers[kind])
        slivers[kind].weight += weight;
      else if (weight > 0)
        row.push(slivers[kind] = {frame, weight, isSlivers: true});
    }
    const last = row[row.length - 1];
    if (last && !last.frame)
      last.weight += rest;
    else if (rest > 0)
      row.push({frame: null, weight: rest, isSlivers: false});
  }
  return row;
}

class FlameGraph {
  /**
   * @param {Scene} scene
   * @param {(frame: Frame) => void} choose
   */
  constructor(scene, choose) {
    this.scene = scene;
    this.choose = choose;
    this.pane = byId('flame');
    /** @type {Cell[][]} By depth. */
    this.rows = [];
    /** @type {Map<number, HTMLElement>} The rows in sight, by depth. */
    this.drawn = new Map();
    /** @type {WeakMap<Element, Frame>} */
    this.frameOfBox = new WeakMap();
    this.isComplete = false;
    this.cursor = scene.zoomed;
    this.showsCursor = false;
    this.pane.addEventListener('scroll', () => this.draw());
    this.pane.addEventListener('mousemove', (event) => this.point(event));
    this.pane.addEventListener('mouseleave', () => this.point(null));
    this.pane.addEventListener('click', (event) => {
      const frame = this.frameAt(event);
      this.showsCursor = false;
      this.point(null);
      if (frame) choose(frame);
    });
    this.pane.addEventListener('keydown', (event) => this.press(event));
    new ResizeObserver(() => this.show(this.scene)).observe(this.pane);
  }

  /** @param {Scene} scene */
  show(scene) {
    const hasMoved = scene.zoomed !== this.scene.zoomed || this.rows.length === 0;
    this.scene = scene;
    const weight = this.wholeWeight();
    this.rows = scene.zoomed.path().map((frame) => [{frame, weight, isSlivers: false}]);
    this.isComplete = false;
    this.erase(() => true);
    // Some callers stay in sight, and the rest is for the callees.
    const top = hasMoved ? ROW * Math.max(0, scene.zoomed.depth - 3) : this.pane.scrollTop;
    this.addRowsTo(top);
    if (hasMoved) {
      this.cursor = scene.zoomed;
      this.pane.scrollTop = top;
    }
    this.draw();
    this.describe(this.cursor);
  }

  wholeWeight() {
    return this.scene.zoomed.total[this.scene.side] || 1;
  }

  /** @param {number} top */
  addRowsTo(top) {
    const {clientWidth, clientHeight} = this.pane, pixel = this.wholeWeight() / clientWidth;
    while (!this.isComplete && this.rows.length * ROW < top + 3 * clientHeight) {
      const row = rowBelow(this.rows[this.rows.length - 1], this.scene, pixel);
      this.isComplete = !row.some((cell) => cell.frame);
      if (!this.isComplete) this.rows.push(row);
    }
    byId('extent').style.height = this.rows.length * ROW + 'px';
  }

  /** @param {Frame} frame */
  colourOf(frame) {
    const {view, zoomed, matches, isDark} = this.scene;
    if (matches && frame.parent && matches(frame.name)) return isDark ? '#8a3fb8' : '#e3a6ff';
    if (!view.findings) return colourOfName(frame.name, isDark);
    // A change of a tenth of what is shown has the full colour.
    const whole = Math.max(view.points(zoomed.total, 0), view.points(zoomed.total, 1)) / 10;
    return colourOfChange(
        view.trendOf(frame) * Math.abs(view.change(frame.total)) / (whole || 1), isDark);
  }

  /** @param {(depth: number) => boolean} isStale */
  erase(isStale) {
    for (const [depth, row] of this.drawn) {
      if (!isStale(depth)) continue;
      row.remove();
      this.drawn.delete(depth);
    }
  }

  // Adds the rows that are missing, so that scrolling makes only the new ones.
  draw() {
    const {clientWidth, clientHeight, scrollTop: top} = this.pane, boxes = byId('boxes');
    this.addRowsTo(top);
    const first = Math.floor(top / ROW);
    const end = Math.min(Math.ceil((top + clientHeight) / ROW), this.rows.length);
    this.erase((depth) => depth < first || depth >= end);
    byId('window').style.height = clientHeight + 'px';
    boxes.style.marginTop = first * ROW - top + 'px';
    const scale = clientWidth / this.wholeWeight();
    for (let depth = first; depth < end; ++depth) {
      if (this.drawn.has(depth)) continue;
      const row = element('div', '');
      for (const {frame, weight, isSlivers} of this.rows[depth]) {
        const box = row.appendChild(element('div', ''));
        box.style.flexGrow = String(weight * scale);
        if (frame) this.fill(box, frame, isSlivers ? 0 : weight * scale);
      }
      this.drawn.set(depth, boxes.insertBefore(row, boxes.children[depth - first] || null));
    }
  }

  /**
   * @param {HTMLElement} box
   * @param {Frame} frame
   * @param {number} pixels  Zero for slivers.
   */
  fill(box, frame, pixels) {
    const {view, zoomed, side, matches, selected, isDark} = this.scene;
    this.frameOfBox.set(box, frame);
    const isMatch = matches && matches(frame.name);
    box.style.backgroundColor =
        pixels > 0 || isMatch ? this.colourOf(frame) : colourOfName(0, isDark);
    if (view.hasWaits && !isMatch) {
      const percent = (/** @type {number} */ part) => 100 * frame.total[part] / frame.total[side];
      box.classList.add('waits');
      box.style.color = colourOfWait(frame.name, isDark);
      box.style.backgroundSize = `${percent(PREEMPTED)}% 100%, ${percent(WAITING)}% 100%`;
    }
    if (this.showsCursor && frame === this.cursor) box.classList.add('cursor');
    if (pixels <= LEAST_OUTLINED) return;
    box.classList.add('wide');
    box.classList.toggle('caller', frame.depth < zoomed.depth);
    box.classList.toggle('selected', selected !== 0 && frame.name === selected);
    if (pixels >= LEAST_LABEL)
      box.append(element('div', frame.isInlined ? 'label inlined' : 'label', ...frameNodes(frame)));
  }

  // The target of a click that began on another box is their row.
  /** @param {MouseEvent} event */
  frameAt({clientX, clientY}) {
    return this.frameOfBox.get(document.elementFromPoint(clientX, clientY) || this.pane) || null;
  }

  /** @param {Frame} frame */
  describe(frame) {
    byId('status').replaceChildren(
        element('span', '', weightText(this.scene.view, frame.total) + '\u2002'),
        element('span', '', ...frameNodes(frame)));
  }

  /** @param {MouseEvent | null} event */
  point(event) {
    const frame = event && this.frameAt(event), tip = byId('tip');
    tip.hidden = !frame;
    if (!event || !frame) return;
    const {view} = this.scene;
    const lines =
        [element('b', '', ...frameNodes(frame)), element('p', '', weightText(view, frame.total))];
    if (frame.self[0] + frame.self[1] > 0)
      lines.push(element('p', '', 'Self: ' + weightText(view, frame.self)));
    if (!isShownWhole(frame.name)) lines.push(element('p', 'full', fullName(frame.name)));
    tip.replaceChildren(...lines);
    tip.style.left = '0';
    const below = event.clientY + ROW;
    tip.style.left =
        Math.max(0, Math.min(event.clientX, innerWidth - tip.offsetWidth - ROW)) + 'px';
    tip.style.top = Math.max(0, Math.min(below, innerHeight - tip.offsetHeight)) + 'px';
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const {cursor, scene} = this;
    if (event.key === 'Enter' || event.key === ' ' || event.key === 'Backspace') {
      event.preventDefault();
      this.showsCursor = true;
      this.choose(event.key === 'Backspace' ? scene.zoomed.parent || scene.zoomed : cursor);
      return;
    }
    const [row, below] = [cursor.depth, cursor.depth + 1].map(
        (depth) => (this.rows[depth] || []).flatMap((cell) => cell.frame || []));
    const moves = new Map([
      ['ArrowUp', cursor.parent], ['ArrowDown', below.find((frame) => frame.parent === cursor)],
      ['ArrowLeft', row[row.indexOf(cursor) - 1]], ['ArrowRight', row[row.indexOf(cursor) + 1]]
    ]);
    if (!moves.has(event.key) || event.altKey) return;
    event.preventDefault();
    this.cursor = moves.get(event.key) || cursor;
    this.showsCursor = true;
    const y = this.cursor.depth * ROW;
    this.pane.scrollTop =
        Math.max(Math.min(this.pane.scrollTop, y), y + 2 * ROW - this.pane.clientHeight);
    this.erase((depth) => depth === cursor.depth || depth === this.cursor.depth);
    this.draw();
    this.describe(this.cursor);
  }
}
