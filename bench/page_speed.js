// Times a page in Chromium, until each result is on the screen: node page_speed.js FILE
'use strict';
const {Chromium} = require('../test/browser/chromium.js');

async function timeInPage() {
  const drawn = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  const timed = async (act) => {
    const start = performance.now();
    act();
    await drawn();
    return performance.now() - start;
  };
  const click = (node) => {
    const {x, y} = node.getBoundingClientRect();
    document.getElementById('flame').dispatchEvent(
        new MouseEvent('click', {clientX: x + 2, clientY: y + 2}));
  };
  await drawn();
  const first = performance.now();
  const zooms = [];
  for (let round = 1; round <= 20; ++round) {
    const labels = document.querySelectorAll('.label');
    zooms.push(await timed(() => click(labels[Math.floor(labels.length * round / 21)])));
    zooms.push(await timed(() => document.getElementById('reset').click()));
  }
  const invert = await timed(() => document.getElementById('invert').click());
  document.getElementById('invert').click();
  const selections = [];
  const press = (key, shiftKey) => document.getElementById('tracks').dispatchEvent(
      new KeyboardEvent('keydown', {key, shiftKey}));
  for (let round = 1; round < 50; ++round)
    selections.push(await timed(() => press('ArrowRight', true)));
  const compare = await timed(() => document.getElementById('compare').click());
  return [first, Math.max(...zooms), invert, Math.max(...selections), compare].map(Math.round);
}

(async () => {
  const browser = await new Chromium().start();
  try {
    await browser.open(process.argv[2]);
    const [first, zoom, invert, selection, compare] = await browser.run(timeInPage);
    console.log(`drawn after ${first} ms; the slowest of 40 zooms takes ${zoom} ms`);
    console.log(`inverting takes ${invert} ms, the slowest of 49 ranges ${selection} ms`);
    console.log(`comparing a range with the rest takes ${compare} ms`);
  } finally {
    await browser.stop();
  }
})();
