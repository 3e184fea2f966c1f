// Uses the page and the SVG as a reader would. It runs in a scratch directory, with pipex on the
// PATH.
'use strict';
const assert = require('assert').strict;
const {execSync} = require('child_process');
const {writeFileSync} = require('fs');
const {after, afterEach, before, describe, it} = require('node:test');
const {Chromium, KEYS} = require('./chromium.js');

const MARKUP = '</script><img src=x onerror=document.title=1>&amp{{page.js}}<!--';
const STACKS = `app;main;parse;std::vector<int>::push_back 40
app;main;parse 10
app;main;draw;std::vector<int>::push_back 20
app;main;draw;draw 15
tool;${MARKUP} 15
`;
const browser = new Chromium();
const labels = () => browser.texts('#labels div');
const names = () => browser.texts('#rows td.name');
const expect = async (actual, wanted) => assert.deepEqual(await actual, wanted);

function make(command, files) {
  for (const [name, text] of Object.entries(files)) writeFileSync(name, text);
  execSync(`pipex ${command} || [ $? = 1 ]`, {stdio: 'pipe'});
}

describe('in Chromium', () => {
  before(async () => {
    make('export stacks -o page.html --title "<b>a</b>"', {stacks: STACKS});
    await browser.start();
  });
  afterEach(() => expect(browser.errors(), []));
  after(() => browser.stop());

  it('a click zooms, the URL keeps the view, and Back undoes it', async () => {
    await browser.open('page.html');
    await browser.click('#labels div', 'parse');
    const zoomed = ['all', 'app', 'main', 'parse', 'push_back std::vector'];
    await expect(labels(), zoomed);
    const fragment = await browser.run(() => location.hash);
    await browser.send('/back', {});
    assert.ok((await labels()).includes('draw'));
    await browser.open('page.html', fragment);
    await expect(labels(), zoomed);
    await browser.point('#labels div', 'push_back');
    await expect(
        browser.texts('#tip p'),
        ['40.00% (40)', 'Self: 40.00% (40)', 'std::vector<int>::push_back']);
  });

  it('a search sums its matches and narrows the table', async () => {
    await browser.open('page.html');
    await browser.type('/draw|vector::push');
    await expect(browser.texts('#matched'), ['2 matching, in 75.00% (75)']);
    await expect(names(), ['push_back std::vector', 'draw']);
    await browser.type('(');
    await expect(browser.texts('#matched'), ['No function matches']);
  });

  it('the inverted graph starts at the leaves', async () => {
    await browser.open('page.html');
    await browser.click('#invert');
    await browser.click('#labels div', 'push_back');
    await expect(
        labels(), ['all', 'push_back std::vector', 'parse', 'draw', 'main', 'main', 'app', 'app']);
    assert.match((await browser.texts('#status'))[0], /^60.00%/);
  });

  it('the table sorts both ways, and a picked function shows its neighbours', async () => {
    await browser.open('page.html');
    await browser.click('th', 'Total');
    assert.deepEqual(
        (await browser.texts('#rows tr')).slice(0, 2),
        ['0.00% 0 85.00% 85 main', '60.00% 60 60.00% 60 push_back std::vector']);
    await browser.click('th', 'Total');
    assert.equal((await names())[4], 'main');
    await browser.click('#rows td.name', 'draw');
    await expect(browser.texts('#callers tr'), ['35.00% 35 main', '15.00% 15 draw']);
    await expect(
        browser.texts('#callees tr'), ['20.00% 20 push_back std::vector', '15.00% 15 draw']);
    await browser.click('#callers td.name', 'main');
    await expect(browser.texts('#details h2'), ['main']);
  });

  it('the keyboard reaches the command, the graph, the table and the theme', async () => {
    await browser.open('page.html');
    await browser.type(KEYS.tab + KEYS.down);
    await expect(browser.texts('#totals'), ['85 in weight']);
    await browser.type(KEYS.tab + KEYS.enter + KEYS.down + KEYS.down + KEYS.right + KEYS.enter);
    await expect(labels(), ['all', 'main', 'draw', 'push_back std::vector', 'draw']);
    await browser.type(KEYS.escape + KEYS.tab.repeat(6) + KEYS.down + KEYS.enter + 't');
    await expect(browser.texts('#details h2'), ['parse']);
    await expect(
        browser.run(() => getComputedStyle(document.body).backgroundColor), 'rgb(23, 24, 27)');
  });

  it('markup in a name or a title stays text', async () => {
    await browser.open('page.html');
    await browser.click('#labels div', 'onerror');
    await browser.point('#labels div', 'onerror');
    assert.ok((await browser.texts('#details, #tip')).every((text) => text.includes(MARKUP)));
    await expect(browser.run(() => [document.title, document.images.length]), ['<b>a</b>', 0]);
    await browser.open('page.html', '#view=9&zoom=x.1&sort=%3Cb%3E&function=-1');
    assert.equal((await names()).length, 5);
  });

  it('what was too small to keep is summed', async () => {
    const light =
        Array.from({length: 20000}, (_, index) => `app;main;${'f'.repeat(200)}${index} 1\n`);
    make('export many -o many.html --reverse', {many: light.join('') + 'app;main;hot 20000\n'});
    await browser.open('many.html');
    assert.ok((await labels()).includes('[small]'));
    await browser.click('#labels div', 'hot');
    assert.match((await browser.texts('#status'))[0], /^50.00%/);
  });

  it('a comparison shows the change, and what has vanished', async () => {
    make('diff before after -o diff.html --fail-above 5', {
      before: 'main;draw 50\nmain;gone 30\nmain;parse 20\n',
      after: 'main;draw 50\nmain;parse 150\n'
    });
    await browser.open('diff.html');
    assert.match(
        (await browser.texts('#notes'))[0], /^The gate failed.*Cause: parse: \+55.00 points/);
    await expect(browser.texts('#totals'), ['100 \u2192 200 in weight']);
    assert.equal((await browser.texts('#rows tr'))[0], '+55.00 +55.00 20.00% 75.00% FAIL parse');
    await expect(labels(), ['all', 'main', 'parse', 'draw']);
    await browser.click('#base');
    await expect(labels(), ['all', 'main', 'parse', 'draw', 'gone']);
  });

  it('the SVG opens on the graph, fits the window, and zooms', async () => {
    make('export spike -o graph.svg', {spike: `${STACKS}app;${'deep;'.repeat(200)}end 1\n`});
    await browser.open('graph.svg');
    const boxOf = (name) => browser.run((start) => {
      const title = Array.from(document.querySelectorAll('#frames title'))
                        .find((node) => node.textContent.startsWith(start));
      const {top, width} = title.nextSibling.getBoundingClientRect();
      return {isInSight: top < 200, fillsWindow: width > innerWidth - 50 && width < innerWidth};
    }, name);
    await expect(boxOf('all'), {isInSight: true, fillsWindow: true});
    await browser.click('#frames g', 'parse');
    await expect(boxOf('parse'), {isInSight: true, fillsWindow: true});
  });
});
