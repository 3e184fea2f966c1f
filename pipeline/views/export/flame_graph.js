// Fits the SVG flame graph to its window, and adds zoom and search. flame_graph.cpp has the same
// figures.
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

  /** @type {(label: string, pixels: number) => string} */
  const cut = (label, pixels) => {
    const room = Math.floor((pixels - 6) / CHARACTER);
    if (room < 3) return '';
    const letters = Array.from(label);
    if (letters.length <= room) return label;
    const own = label.split(' \u00b7 ')[0];
    if (own.length <= room && own.length + LEAST_SCOPE > room) return own;
    return letters.slice(0, room - 2).join('') + '..';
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

  function fit() {
    const whole = picture.getBoundingClientRect().width;
    if (whole <= 2 * MARGIN) return;
    width = whole - 2 * MARGIN;
    picture.setAttribute('viewBox', `0 0 ${whole} ${picture.getAttribute('height')}`);

    byId('search').setAttribute('x', String(whole - MARGIN));
    byId('matched').setAttribute('x', String(whole - 8 * MARGIN));
    zoom(zoomed);
  }

  /** @param {string} pattern */
  function search(pattern) {
    let expression = null, covered = 0, end = 0;
    try {
      expression = new RegExp(pattern);
    } catch (error) {
      // It is then matched as text alone.
    }
    for (const frame of frames) {
      const isMatch = pattern !== '' &&
          (frame.name.includes(pattern) || (expression !== null && expression.test(frame.name)));
      frame.group.classList.toggle('match', isMatch);
      if (isMatch && frame.start >= end - EPSILON) {
        covered += frame.share;
        end = frame.start + frame.share;
      }
    }
    byId('matched').textContent = pattern ? `Matched: ${(100 * covered).toFixed(2)}%` : '';
  }

  const ask = () => search(prompt('Search for (text or a regular expression):') || '');
  for (const frame of frames) {
    frame.group.addEventListener('click', () => zoom(frame));
    frame.group.addEventListener('mouseover', () => {
      byId('details').textContent = frame.label + frame.tip.slice(frame.name.length);
    });
    frame.group.addEventListener('mouseout', () => byId('details').textContent = '');
  }
  byId('reset').addEventListener('click', () => zoom(frames[0]));
  byId('search').addEventListener('click', ask);
  window.addEventListener('resize', fit);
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
