// Draws the flame graph: boxes on a canvas, and labels as text above it. Only the rows in sight are
// laid out, so the depth and the size of the tree cost little.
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
 * @typedef {{frame: Frame, x: number, width: number}} Placed
 */

const ROW = 20;  // As in page.css.
const LEAST_BOX = 0.5, LEAST_LABEL = 26;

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

// Striped, so that it differs from running and from blocked in more than its colour.
/** @type {(pen: CanvasRenderingContext2D, isDark: boolean) => CanvasPattern} */
function fillOfPreempted(pen, isDark) {
  const tile = Object.assign(document.createElement('canvas'), {width: 6, height: 1});
  const tilePen = /** @type {CanvasRenderingContext2D} */ (tile.getContext('2d'));
  (isDark ? ['#1f5c38', '#2b7a4b'] : ['#9be0b4', '#cdf2da']).forEach((colour, stripe) => {
    tilePen.fillStyle = colour;
    tilePen.fillRect(3 * stripe, 0, 3, 1);
  });
  return /** @type {CanvasPattern} */ (pen.createPattern(tile, 'repeat'));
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

class FlameGraph {
  /**
   * @param {Scene} scene
   * @param {(frame: Frame) => void} choose
   */
  constructor(scene, choose) {
    this.scene = scene;
    this.choose = choose;
    this.pane = byId('flame');
    /** @type {Placed[][]} By depth. */
    this.rows = [];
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
    this.rows = scene.zoomed.path().map((frame) => [{frame, x: 0, width: this.pane.clientWidth}]);
    this.isComplete = false;
    // Some callers stay in sight, and the rest is for the callees.
    const top = hasMoved ? ROW * Math.max(0, scene.zoomed.depth - 3) : this.pane.scrollTop;
    this.layOutTo(top);
    if (hasMoved) {
      this.cursor = scene.zoomed;
      this.pane.scrollTop = top;
    }
    this.draw();
    this.describe(this.cursor);
  }

  /** @param {number} top */
  layOutTo(top) {
    const {side, zoomed} = this.scene;
    const scale = this.pane.clientWidth / (zoomed.total[side] || 1);
    while (!this.isComplete && this.rows.length * ROW < top + 3 * this.pane.clientHeight) {
      const row = [];
      for (const parent of this.rows[this.rows.length - 1]) {
        let x = parent.x;
        for (const frame of parent.width >= 2 * LEAST_BOX ? parent.frame.children() : []) {
          const width = frame.total[side] * scale;
          const last = row[row.length - 1];
          // A run of slivers is drawn as one box, which stands for the first of them.
          if (width < LEAST_BOX && last && last.frame.parent === parent.frame && last.isSlivers) {
            last.width += width;
          } else if (width > 0) {
            row.push({frame, x, width, isSlivers: width < LEAST_BOX});
          }
          x += width;
        }
      }
      this.isComplete = row.length === 0;
      if (!this.isComplete) this.rows.push(row);
    }
    byId('extent').style.height = this.rows.length * ROW + 'px';
  }

  /** @returns {(frame: Frame) => string} */
  painter() {
    const {view, zoomed, matches, isDark} = this.scene;
    // A change of a tenth of what is shown has the full colour.
    const whole = Math.max(view.points(zoomed.total, 0), view.points(zoomed.total, 1)) / 10;
    return (frame) => {
      if (matches && frame.parent && matches(frame.name)) return isDark ? '#8a3fb8' : '#e3a6ff';
      if (!view.findings) return colourOfName(frame.name, isDark);
      return colourOfChange(
          view.trendOf(frame) * Math.abs(view.change(frame.total)) / (whole || 1), isDark);
    };
  }

  draw() {
    const {clientWidth: width, clientHeight: height, scrollTop: top} = this.pane;
    const {view, zoomed, side, matches, selected, isDark} = this.scene;
    this.layOutTo(top);
    const canvas = /** @type {HTMLCanvasElement} */ (byId('boxes'));
    canvas.width = width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    canvas.style.width = width + 'px';
    canvas.style.height = height + 'px';
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.strokeStyle = isDark ? '#fff' : '#000';
    const colourOf = this.painter(), preempted = fillOfPreempted(pen, isDark);
    const labels = document.createDocumentFragment();
    for (const row of this.rows.slice(Math.floor(top / ROW), Math.ceil((top + height) / ROW))) {
      for (const box of row) {
        const {frame, x} = box;
        const y = frame.depth * ROW - top, isCaller = frame.depth < zoomed.depth;
        const isSlivers = !isCaller && frame !== zoomed &&
            frame.total[side] * width < LEAST_BOX * zoomed.total[side];
        pen.globalAlpha = isCaller ? 0.5 : 1;
        pen.fillStyle = isSlivers ? colourOfName(0, isDark) : colourOf(frame);
        const drawn = box.width > 3 ? box.width - 1 : box.width;
        pen.fillRect(x, y, drawn, ROW - 1);
        if (view.hasWaits && !(matches && matches(frame.name))) {
          pen.fillStyle = colourOfWait(frame.name, isDark);
          pen.fillRect(x, y, drawn * frame.total[WAITING] / frame.total[side], ROW - 1);
          pen.fillStyle = preempted;
          pen.fillRect(x, y, drawn * frame.total[PREEMPTED] / frame.total[side], ROW - 1);
        }
        pen.lineWidth = this.showsCursor && frame === this.cursor ? 3 : 1;
        if (pen.lineWidth > 1 || (selected !== 0 && frame.name === selected && box.width > 3))
          pen.strokeRect(x + 0.5, y + 0.5, box.width - 2, ROW - 2);
        if (box.width < LEAST_LABEL || isSlivers) continue;
        const label = element('div', isCaller ? 'dim' : '', ...frameNodes(frame));
        label.classList.toggle('inlined', frame.isInlined);
        Object.assign(label.style, {left: x + 'px', top: y + 'px', width: box.width - 3 + 'px'});
        labels.append(label);
      }
    }
    byId('labels').replaceChildren(labels);
  }

  /** @param {MouseEvent} event */
  frameAt(event) {
    const {left, top} = byId('boxes').getBoundingClientRect();
    const x = event.clientX - left;
    const row = this.rows[Math.floor((event.clientY - top + this.pane.scrollTop) / ROW)] || [];
    const box = row.find((other) => other.x <= x && x < other.x + other.width);
    return box ? box.frame : null;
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
    const row = (this.rows[cursor.depth] || []).map((box) => box.frame);
    const child = (this.rows[cursor.depth + 1] || []).find((box) => box.frame.parent === cursor);
    const moves = new Map([
      ['ArrowUp', cursor.parent], ['ArrowDown', child && child.frame],
      ['ArrowLeft', row[row.indexOf(cursor) - 1]], ['ArrowRight', row[row.indexOf(cursor) + 1]]
    ]);
    if (!moves.has(event.key) || event.altKey) return;
    event.preventDefault();
    this.cursor = moves.get(event.key) || cursor;
    this.showsCursor = true;
    const y = this.cursor.depth * ROW;
    this.pane.scrollTop =
        Math.max(Math.min(this.pane.scrollTop, y), y + 2 * ROW - this.pane.clientHeight);
    this.draw();
    this.describe(this.cursor);
  }
}
