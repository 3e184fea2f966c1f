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
    const labels = document.querySelectorAll('#labels div');
    zooms.push(await timed(() => click(labels[Math.floor(labels.length * round / 21)])));
    zooms.push(await timed(() => document.getElementById('reset').click()));
  }
  const invert = await timed(() => document.getElementById('invert').click());
  return [first, Math.max(...zooms), invert].map(Math.round);
}

(async () => {
  const browser = await new Chromium().start();
  try {
    await browser.open(process.argv[2]);
    const [first, zoom, invert] = await browser.run(timeInPage);
    console.log(`drawn after ${first} ms; the slowest of 40 zooms takes ${zoom} ms, and inverting ${
        invert} ms`);
  } finally {
    await browser.stop();
  }
})();
