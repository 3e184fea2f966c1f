// Figures and names as the page shows them. Text from the profile only ever becomes a text node.
/* global AFTER, BEFORE, DATA, NAMES, PREEMPTED, SMALL, WAITING */
/* exported amountText, byId, changeCell, element, fullName, moveAmongRows, nameCell, nameNodes */
/* exported capitalized */
/* exported inlinedMark, isShownWhole, keepingPlace, percentCell, pickableRow, weightText */

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @type {(tag: string, className: string, ...contents: (string | Node)[]) => HTMLElement} */
function element(tag, className, ...contents) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...contents);
  return made;
}

/** @type {(view: View, weights: Sides, side: number) => string} */
function amountText(view, weights, side) {
  const [step, units] = DATA.unit === 'ns' ? [1000, [' ns', ' \u00b5s', ' ms', ' s']] :
      DATA.unit === 'bytes'                ? [1024, [' B', ' KiB', ' MiB', ' GiB', ' TiB']] :
                                             [1000, ['', 'k', 'M', 'G', 'T']];
  let amount = weights[side] * view.stored.worth[side] / Math.pow(10, DATA.decimals);
  if (amount === 0) return '0';
  let unit = 0;
  for (; unit < units.length - 1 && amount >= step - 0.5; ++unit) amount /= step;
  const digits = amount >= 99.95 ? amount.toFixed(0) : amount.toPrecision(3);
  return (unit === 0 ? String(Number(digits)) : digits) + units[unit];
}

/** @param {string} text */
function capitalized(text) {
  return text[0].toUpperCase() + text.slice(1);
}

/** @param {number} points */
function pointsText(points) {
  return (points > -0.005 ? '+' : '\u2212') + Math.abs(points).toFixed(2);
}

/** @type {(view: View, weights: Sides) => string} */
function weightText(view, weights) {
  /** @param {number} side */
  const on = (side) =>
      `${view.percent(weights, side).toFixed(2)}% (${amountText(view, weights, side)})`;
  /** @param {number} part */
  const ofIt = (part) => (100 * part / (weights[AFTER] || 1)).toFixed(0) + '%';
  if (view.hasWaits) {
    return `${on(AFTER)}, ${ofIt(weights[WAITING] - weights[PREEMPTED])} of it blocked, ${
        ofIt(weights[PREEMPTED])} waiting for a CPU`;
  }
  if (!view.findings) return on(AFTER);
  return `${on(BEFORE)} \u2192 ${on(AFTER)}, ${pointsText(view.change(weights))} points`;
}

/** @param {number} name */
function fullName(name) {
  return name === SMALL ? 'The sum of what is too small to keep in this page' : NAMES[name].full;
}

/** @param {number} name  Whether a heading, which has at most three lines, shows all of it. */
function isShownWhole(name) {
  return fullName(name) === NAMES[name].own && fullName(name).length <= 100;
}

/** @param {number} name */
function nameNodes(name) {
  const {own, scope} = NAMES[name];
  return scope ? [own, element('small', 'scope', ' ' + scope)] : [own];
}

/** @param {boolean} isInlined */
function inlinedMark(isInlined) {
  return isInlined ? [element('small', 'scope', ' (inlined)')] : [];
}

/** @type {Map<string, number>} */
const LABEL_COUNTS = new Map();
for (const {own, scope} of NAMES)
  LABEL_COUNTS.set(scope + own, (LABEL_COUNTS.get(scope + own) || 0) + 1);

// Instances of one template differ only in their arguments, which a row then shows.
/** @param {number} name */
function nameCell(name) {
  const {full, own, scope} = NAMES[name];
  const isAmbiguous = LABEL_COUNTS.get(scope + own) !== 1 && full.includes('<');
  const cell = element('td', 'name', ...nameNodes(name));
  if (isAmbiguous) cell.append(element('small', 'scope', ' ' + full.slice(full.indexOf('<'))));
  cell.title = fullName(name);
  return cell;
}

/** @param {number} percent */
function percentCell(percent) {
  const cell = element('td', 'bar', percent.toFixed(2) + '%');
  cell.style.setProperty('--share', percent + '%');
  return cell;
}

/** @type {(view: View, weights: Sides, expected: number) => HTMLElement} Noise is not coloured. */
function changeCell(view, weights, expected) {
  return element(
      'td', ['shrank', 'faint', 'grew'][view.trend(weights, expected) + 1],
      pointsText(view.change(weights)));
}

/** @type {(key: string, cells: HTMLElement[], pick: () => void) => HTMLElement} */
function pickableRow(key, cells, pick) {
  const row = element('tr', '', ...cells);
  row.dataset.key = key;
  row.tabIndex = -1;
  row.addEventListener('click', pick);
  row.addEventListener('keydown', (event) => {
    if (event.key !== 'Enter' && event.key !== ' ') return;
    event.preventDefault();
    pick();
  });
  return row;
}

/** @param {HTMLElement} body  Tab stops at one of its rows, and the arrow keys reach the others. */
function moveAmongRows(body) {
  body.addEventListener('keydown', (event) => {
    const row = /** @type {HTMLElement} */ (event.target);
    const next = new Map([
                   ['ArrowDown', row.nextElementSibling], ['ArrowUp', row.previousElementSibling],
                   ['Home', body.firstElementChild], ['End', body.lastElementChild]
                 ]).get(event.key);
    if (!(next instanceof HTMLElement)) return;
    event.preventDefault();
    row.tabIndex = -1;
    next.tabIndex = 0;
    next.focus();
  });
}

// Focus goes back to the element with the same key, or else to the first row.
/** @type {(pane: HTMLElement, redraw: () => void) => void} */
function keepingPlace(pane, redraw) {
  const {scrollTop} = pane, focused = document.activeElement;
  const hadFocus = focused instanceof HTMLElement && pane.contains(focused);
  redraw();
  pane.scrollTop = scrollTop;
  if (!hadFocus || focused.isConnected) return;
  const same = Array.from(pane.querySelectorAll('[data-key]'))
                   .find((node) => node.getAttribute('data-key') === focused.dataset.key);
  const next = same || pane.querySelector('tr[tabindex]') || pane;
  if (next instanceof HTMLElement) next.focus({preventScroll: true});
}
