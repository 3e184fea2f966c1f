// Fits the SVG flame graph to its window, and adds zoom and search. flame_graph.cpp has the same
// figures.
/* global searchFor */
(() => {
  'use strict';
  const MARGIN = 10, CHARACTER = 7.25, LEAST_SCOPE = 8, EPSILON = 1e-9;
  const picture = document.documentElement;
  /** @param {string} id */
  const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

  const frames = Array.from(byId('frames').children, (group) => {
    const [title, box, text] = Array.from(group.children);
    const tip = title.textContent || '';
    const name = tip.slice(0, tip.lastIndexOf(' ('));
    const label = group.getAttribute('data-label') || name;
    const start = Number(group.getAttribute('data-start'));
    const share = Number(group.getAttribute('data-share'));
    return {group, box, text, tip, name, label, start, share, y: Number(box.getAttribute('y'))};
  });
  /** @typedef {typeof frames[0]} Box */
  let zoomed = frames[0];
  let width = 0;

  const canvas = /** @type {HTMLCanvasElement} */ (
      document.createElementNS('http://www.w3.org/1999/xhtml', 'canvas'));
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
  pen.font = '12px monospace';
  /** @type {Map<string, number>} */
  const letterWidths = new Map();
  /** @param {string} letter */
  const widthOf = (letter) => {
    if (letter < '\x7f') return CHARACTER;
    if (!letterWidths.has(letter)) letterWidths.set(letter, pen.measureText(letter).width);
    return letterWidths.get(letter) || 0;
  };

  /** @type {(text: string, pixels: number) => string} */
  const startWithin = (text, pixels) => {
    let length = 0;
    for (const letter of text) {
      if ((pixels -= widthOf(letter)) < 0) break;
      length += letter.length;
    }
    return text.slice(0, length);
  };

  /** @type {(label: string, pixels: number) => string} */
  const cut = (label, pixels) => {
    const room = pixels - 6;
    if (startWithin(label, room) === label) return label;
    const own = label.split(' \u00b7 ')[0];
    if (startWithin(own, room) === own && startWithin(own, room - LEAST_SCOPE * CHARACTER) !== own)
      return own;
    return room < 3 * CHARACTER ? '' : startWithin(label, room - widthOf('\u2026')) + '\u2026';
  };

  /** @type {(frame: Box, start: number, share: number) => void} */
  const place = (frame, start, share) => {
    const x = MARGIN + start * width;
    frame.box.setAttribute('x', x.toFixed(2));
    frame.box.setAttribute('width', (share * width).toFixed(2));
    frame.text.setAttribute('x', (x + 3).toFixed(2));
    frame.text.textContent = cut(frame.label, share * width);
  };

  /** @type {(outer: Box, inner: Box) => boolean} */
  const holds = (outer, inner) => outer.start <= inner.start + EPSILON &&
      inner.start + inner.share <= outer.start + outer.share + EPSILON;

  /** @param {Box} focus */
  function zoom(focus) {
    zoomed = focus;
    for (const frame of frames) {
      const isCaller = frame.y < focus.y && holds(frame, focus);
      const isInside = frame.y >= focus.y && holds(focus, frame);
      frame.group.classList.toggle('hidden', !isCaller && !isInside);
      frame.group.classList.toggle('caller', isCaller);
      if (isCaller) place(frame, 0, 1);
      if (isInside)
        place(frame, (frame.start - focus.start) / focus.share, frame.share / focus.share);
    }
    byId('reset').classList.toggle('hidden', focus === frames[0]);
  }

  const heading = Array.from(
      picture.querySelectorAll('#title, .note'), (node) => ({node, text: node.textContent || ''}));

  function keepControlsInView() {
    const top = Number(byId('controls').getAttribute('data-top'));
    byId('controls')
        .setAttribute(
            'transform', `translate(0 ${Math.max(top, -picture.getBoundingClientRect().top)})`);
  }

  function fit() {
    const whole = picture.getBoundingClientRect().width;
    if (whole <= 2 * MARGIN) return;
    width = whole - 2 * MARGIN;
    picture.setAttribute('viewBox', `0 0 ${whole} ${picture.getAttribute('height')}`);

    byId('search').setAttribute('x', String(whole - MARGIN));
    byId('matched').setAttribute('x', String(whole - 8 * MARGIN));
    for (const {node, text} of heading)
      node.textContent = cut(text, node.id === 'title' ? width * 12 / 16 : width);
    zoom(zoomed);
  }

  /** @param {string} id */
  const linesOf = (id) => (byId(id).textContent || '').split('\n');

  /** @param {(name: string) => boolean} matches */
  function matchedText(matches) {
    const names = linesOf('names'), isMatch = names.map((name) => name !== '' && matches(name));
    const found = new Set();
    let whole = 0, covered = 0, matchDepth = Infinity;
    for (const line of linesOf('stacks')) {
      const [depth, name, weight] = line.split(' ').map(Number);
      if (depth === 0) whole = whole || weight;
      if (depth > 0 && isMatch[name]) found.add(names[name]);
      if (depth === 0 || depth > matchDepth) continue;
      matchDepth = isMatch[name] ? depth : Infinity;
      if (isMatch[name]) covered += weight;
    }
    // The dropped paths of several functions may be the same ones.
    const dropped =
        linesOf('dropped')
            .map((line) => ({weight: parseFloat(line), name: line.slice(line.indexOf(' ') + 1)}))
            .filter(({name}) => name !== '' && matches(name));
    for (const {name} of dropped) found.add(name);
    if (found.size === 1 && dropped.length === 1) covered += dropped[0].weight;
    return `Matched: ${found.size > 1 && dropped.length > 0 ? 'at least ' : ''}${
        (100 * covered / (whole || 1)).toFixed(2)}%`;
  }

  /** @param {string} pattern */
  function search(pattern) {
    const matches = searchFor(pattern);
    for (const {group, name} of frames) {
      group.classList.toggle(
          'match', matches !== null && !group.hasAttribute('data-kind') && matches(name));
    }
    byId('matched').textContent = matches ? matchedText(matches) : '';
  }

  const ask = () => search(prompt('Search for (text or a regular expression):') || '');
  for (const frame of frames) {
    frame.group.addEventListener('click', () => zoom(frame));
    frame.group.addEventListener('mouseover', () => {
      const figures = frame.tip.slice(frame.name.length);
      byId('details').textContent = cut(frame.label, width - figures.length * CHARACTER) + figures;
    });
    frame.group.addEventListener('mouseout', () => byId('details').textContent = '');
  }
  byId('reset').addEventListener('click', () => zoom(frames[0]));
  byId('search').addEventListener('click', ask);
  window.addEventListener('resize', fit);
  window.addEventListener('scroll', keepControlsInView);
  window.addEventListener('keydown', (event) => {
    if (event.key === '/' || (event.key === 'f' && (event.ctrlKey || event.metaKey))) {
      event.preventDefault();
      ask();
    } else if (event.key === 'Escape') {
      search('');
      zoom(frames[0]);
    }
  });
  fit();
})();
