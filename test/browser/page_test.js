// Uses the page and the SVG as a reader would, in the browser that $BROWSER names. It runs in a
// scratch directory, with pipex on the PATH.
'use strict';
const assert = require('assert').strict;
const {execFileSync, execSync} = require('child_process');
const {writeFileSync} = require('fs');
const {after, afterEach, before, describe, it} = require('node:test');
const {KEYS} = require('./browser.js');
const {Chromium} = require('./chromium.js');
const {Firefox} = require('./firefox.js');
const {CASES, NAMES} = require('./pattern_cases.js');
const addTimelineCases = require('./timeline_cases.js');

const MARKUP = '</script><img src=x onerror=document.title=1>&amp{{page.js}}<!--';
const STACKS = `app;main;parse;std::vector<int>::push_back 40
app;main;parse 10
app;main;draw;std::vector<int>::push_back 20
app;main;draw;draw 15
tool;${MARKUP} 15
`;
const TWO_THREADS = `#include <pthread.h>
#include <sys/prctl.h>
void* spin(void* is_second) {
  if (is_second) prctl(PR_SET_NAME, "helper");
  for (volatile long i = 0; is_second && i < 4e7;) ++i;  // second
  for (volatile long i = 0; !is_second && i < 2e8;) ++i;  // first
  return 0;
}
int main(void) { pthread_t other; pthread_create(&other, 0, spin, &other); spin(0); pthread_join(other, 0); }
`;
// One thread sleeps, and three share one CPU.
const CROWD = `#include <pthread.h>
#include <time.h>
#include <unistd.h>
void* spin(void* none) { for (volatile long i = 0; clock() < CLOCKS_PER_SEC / 3;) while (++i % 999999); return 0; }
int main(void) { pthread_t other; for (int i = 0; i < 3; ++i) pthread_create(&other, 0, spin, 0); usleep(400000); }
`;
const COMPARED = {
  before: 'main;draw 500\nmain;gone 300\nmain;parse 200\n',
  after: 'main;draw 500\nmain;parse 1501\n'
};
const browser = process.env.BROWSER === 'firefox' ? new Firefox() : new Chromium();
const labels = () => browser.texts('.label');
const names = () => browser.texts('#rows td.name');
const expect = async (actual, wanted) => assert.deepEqual(await actual, wanted);

function make(command, files, before = 'true') {
  for (const [name, text] of Object.entries(files)) writeFileSync(name, text);
  execSync(`${before} && pipex ${command} || [ $? = 1 ]`, {stdio: 'pipe'});
}

async function searchPicture(pattern) {
  await browser.run((answer) => {
    window.prompt = () => answer;
  }, pattern);
  await browser.click('#search');
  return (await browser.texts('#matched'))[0];
}

describe(`in ${browser.constructor.name}`, () => {
  before(async () => {
    make('export stacks --comms app,tool -o page.html --title "<b>a</b>"', {stacks: STACKS});
    await browser.start();
  });
  afterEach(() => expect(browser.errors(), []));
  after(() => browser.stop());

  it('a click zooms, the URL keeps the view, and Back undoes it', async () => {
    await browser.open('page.html');
    await browser.click('.label', 'parse');
    const zoomed = ['all', 'app', 'main', 'parse', 'push_back std::vector'];
    await expect(labels(), zoomed);
    const fragment = await browser.run(() => location.hash);
    await browser.back();
    assert.ok((await labels()).includes('draw'));
    await browser.open('page.html', fragment);
    await expect(labels(), zoomed);
    await browser.point('.label', 'push_back');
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

  it('the flags, the page and the SVG match the same names', async () => {
    const named = NAMES.map((name) => `_0;${name} 1\n`).join('');
    make('export named -o named.html; pipex export named -o named.svg', {named});
    const found = CASES.map(
        ([pattern]) => [execFileSync(
                            'pipex', ['export', 'named', '--format=folded', `--focus=${pattern}`],
                            {encoding: 'utf8'})
                            .split('\n')
                            .filter(Boolean)
                            .map((line) => line.slice('_0;'.length, -2))]);
    for (const [index, [pattern]] of CASES.entries()) {
      await browser.open('named.html', '#' + new URLSearchParams({search: pattern}));
      found[index].push(await browser.run(
          () => Array.from(document.querySelectorAll('#rows td.name'), (cell) => cell.title)));
    }
    await browser.open('named.svg');
    for (const [index, [pattern, wanted]] of CASES.entries()) {
      await searchPicture(pattern);
      found[index].push(await browser.run(
          () => Array.from(
              document.querySelectorAll('.match title'),
              ({textContent}) => textContent.replace(/ \([^(]*$/, ''))));
      for (const names of found[index])
        assert.deepEqual(names.sort(), wanted.slice().sort(), pattern);
    }
  });

  it('a search counts no thread, and hot lines are those of the chosen one', async () => {
    writeFileSync('two.c', TWO_THREADS);
    make('record -N -e cpu-clock --source -o two.html ./two', {}, 'gcc -g -pthread -o two two.c');
    const hottestLine = async (view) => {
      await browser.open('two.html', `#view=${view}&search=spin`);
      const rows = await browser.texts('.source tr');
      return rows.slice(1)
          .sort(
              (a, b) => (parseFloat(b) || 0) * b.includes('%') -
                  (parseFloat(a) || 0) * a.includes('%'))[0]
          .match(/\/\/ (\w+)/)[1];
    };
    assert.deepEqual([await hottestLine(1), await hottestLine(2)], ['first', 'second']);
    await browser.open('two.html', '#search=helper');
    await expect(browser.texts('#matched'), ['No function matches']);
    await expect(
        browser.run(() => document.querySelector('#view').options[2].text.split(' ')[0]), 'helper');
  });

  it('the inverted graph starts at the leaves', async () => {
    await browser.open('page.html');
    await browser.click('#invert');
    await browser.click('.label', 'push_back');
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

  it('Back undoes each kind of step, and a whole search as one', async () => {
    await browser.open('page.html');
    const steps = [
      () => browser.click('#invert'), () => browser.click('th', 'Total'),
      () => browser.click('#rows td.name', 'draw'), () => browser.type('/par' + KEYS.enter),
      () => browser.type('/dr' + KEYS.enter), () => browser.click('#theme')
    ];
    const seen = [];
    const state = () => browser.texts('#boxes, #rows, #details, #matched, #theme');
    for (const step of steps) {
      seen.push(await state());
      await step();
    }
    await browser.click('#reset');  // It changes nothing, and so is no step.
    for (const before of seen.reverse()) {
      await browser.back();
      await expect(state(), before);
    }
  });

  it('focus and scroll positions survive a redraw, and Back restores them', async () => {
    const wide = (weight) => Array.from({length: 300}, (_, at) => `main;f${at} ${weight + at}\n`);
    const deep = `${Array.from({length: 100}, (_, at) => 'd' + at).join(';')} 9000\n`;
    make('diff old new -o long.html', {old: wide(9).join('') + deep, new: wide(8).join('') + deep});
    await browser.open('long.html', '#sort=-total');
    await browser.run(() => document.querySelector('#rows tr').click());
    await browser.run(() => {
      document.querySelector('#details button:not([hidden])').click();
      document.querySelector('#more').click();
      document.querySelectorAll('#callees tr')[50].focus();
      for (const id of ['flame', 'functions', 'details'])
        document.getElementById(id).scrollTop = id === 'functions' ? 2500 : 700;
    });
    const place = () => browser.run(
        () => [document.activeElement.lastChild.textContent].concat(
            ['flame', 'functions', 'details'].map((id) => document.getElementById(id).scrollTop)));
    await browser.type('tb');
    await expect(place(), ['f249', 700, 2500, 700]);
    await browser.type('i');
    await browser.back();
    await expect(place(), ['f249', 700, 2500, 700]);
    await browser.run(() => document.querySelectorAll('#rows tr')[1].focus());
    const [row] = await place();
    await browser.run(() => location.hash += '&sort=name');
    assert.equal((await place())[0], row);
    await browser.type(KEYS.tab);
    assert.ok(await browser.run(() => document.activeElement.closest('#details') !== null));
  });

  addTimelineCases(browser, make);

  it('inlined frames are marked', async () => {
    make(
        'export inlined -o inlined.html',
        {inlined: 'main;host;in_[i] 6\nmain;in 3\nmain;only_[i] 1\n'});
    await browser.open('inlined.html');
    await expect(labels(), ['all', 'main', 'host', 'in', 'only (inlined)', 'in (inlined)']);
    await browser.click('#invert');
    assert.deepEqual((await labels()).slice(0, 3), ['all', 'in', 'only (inlined)']);
    await browser.click('#rows td.name', 'only');
    await expect(browser.texts('#details h2'), ['only (inlined)']);
    make('diff inlined inlined -o inlined.html', {});
    await browser.open('inlined.html');
    await expect(labels(), ['all', 'main', 'host', 'in', 'only (inlined)', 'in (inlined)']);
  });

  it('waiting for a CPU looks different from being blocked', async () => {
    make(
        'record -N --wall -o crowd.html taskset -c 0 ./crowd', {'crowd.c': CROWD},
        'gcc -pthread -o crowd crowd.c');
    await browser.open('crowd.html');
    const partsOf = async (name) => {
      await browser.point('.label', name);
      const [blocked, preempted] = (await browser.texts('#tip p'))[0].match(/\b\d+(?=% [ow])/g);
      const [striped, blue] = await browser.run((text) => {
        const label = Array.from(document.querySelectorAll('.label'))
                          .find(({textContent}) => textContent === text);
        const {backgroundImage, backgroundSize} = getComputedStyle(label.parentNode);
        return /^repeating.*, linear/.test(backgroundImage) ? backgroundSize.split(',') : [];
      }, name);
      // The blue part lies under the striped one. On a busy machine both are nearly the whole.
      assert.ok(Math.abs(parseFloat(striped) - preempted) < 1, `${striped} for ${preempted}`);
      assert.ok(Math.abs(parseFloat(blue) - preempted - blocked) < 2, `${blue} for ${blocked}`);
      return [blocked > 90, preempted > 40];
    };
    await expect(partsOf('spin'), [false, true]);
    await expect(partsOf('usleep'), [true, false]);
  });

  it('names of 2,000 characters fit a window of 400 pixels', async () => {
    const long = (letter) => letter.repeat(2000);
    writeFileSync('frame.html', '<iframe src="narrow.html" width="400" height="700"></iframe>');
    const stacks = {narrow: `main;${long('a')};${long('b')} 9\nmain;c 1\n`, before: 'main;c 1\n'};
    for (const command of ['export narrow', 'diff before narrow --fail-above 1']) {
      make(`${command} -o narrow.html --title ${long('t')}`, stacks);
      await browser.open('frame.html');
      await browser.send('SwitchToFrame', {id: 0});
      await browser.point('.label', 'aaa');
      const fits = await browser.run(() => {
        const box = (selector) => document.querySelector(selector).getBoundingClientRect();
        return {
          page: document.documentElement.scrollWidth <= innerWidth,
          graph: box('#flame').top < 400,
          figures: box('#tip p').bottom < box('#tip').bottom && box('#tip').right <= innerWidth,
          status: box('#status span:last-child').left < 50,
          names: box('#rows td.name').width > 100,
          heading: box('#details h2').height < 70
        };
      });
      assert.deepEqual(Object.keys(fits).filter((part) => !fits[part]), [], command);
    }
  });

  it('callees start where their caller does, in the page as in the SVG', async () => {
    make('export stacks -o same.html; pipex export stacks -o same.svg', {stacks: STACKS});
    const boxesIn = async (file, selector) => {
      await browser.open(file);
      return browser.run((all) => {
        const boxes =
            Array.from(document.querySelectorAll(all), (box) => box.getBoundingClientRect());
        const [{top, left, width}, second] = boxes;
        return boxes
            .map(
                (box) => [(box.top - top) / (second.top - top), 20 * (box.left - left) / width,
                          20 * box.width / width]
                             .map(Math.round)
                             .join(' '))
            .sort();
      }, selector);
    };
    // The page has the heaviest callee first, and the SVG sorts them by name.
    const callers = ['0 0 20', '1 0 17', '1 17 3', '2 0 17', '2 17 3'];
    await expect(
        boxesIn('same.html', '.wide'),
        [...callers, '3 0 10', '3 10 7', '4 0 8', '4 10 4', '4 14 3']);
    await expect(
        boxesIn('same.svg', '#frames rect'),
        [...callers, '3 0 7', '3 7 10', '4 0 3', '4 3 4', '4 7 8']);
  });

  it('a thousand narrow frames do not push the next one off its caller', async () => {
    const narrow = Array.from({length: 1000}, (_, at) => `a;f${at};g 7\na;s${at} 1\n`).join('');
    make('export narrow -o narrow.html', {narrow: narrow + 'a 100\nb;c;d 899\n'});
    await browser.open('narrow.html');
    const {starts, count} =
        await browser.run(() => ({
                            starts: Array.from(document.querySelectorAll('.label'))
                                        .filter(({textContent}) => /^[bcd]$/.test(textContent))
                                        .map((label) => label.getBoundingClientRect().left),
                            count: document.querySelectorAll('#boxes > :nth-child(3) > *').length
                          }));
    assert.equal(starts.length, 3);
    assert.ok(Math.max(...starts) - Math.min(...starts) < 1, String(starts));
    assert.equal(count, 1003);  // The slivers share one box, and a gap follows it.
    await browser.type('/^s1');
    const matched = await browser.run(
        () =>
            Array.from(document.querySelectorAll('#boxes div'))
                .filter(({style}) => style.backgroundColor === 'rgb(227, 166, 255)')
                .map((box) => Math.round(8999 * box.style.flexGrow / box.parentNode.clientWidth)));
    assert.deepEqual(matched, [111]);
  });

  it('scrolling and the arrow keys show the rows of a deep stack in order', async () => {
    const stack = Array.from({length: 200}, (_, at) => 'd' + at).join(';');
    make('export deep -o deep.html', {deep: stack + ' 1\n'});
    await browser.open('deep.html');
    for (const top of [700, 1400, 1310, 1350]) {
      const offset = await browser.run(async (to) => {
        const pane = document.getElementById('flame');
        pane.scrollTop = to;
        await new Promise((resolve) => pane.addEventListener('scroll', resolve));
        return document.querySelector('.label').getBoundingClientRect().top -
            pane.getBoundingClientRect().top - pane.clientTop;
      }, top);
      const shown = await labels();
      assert.deepEqual(shown, shown.map((_, at) => `d${Math.floor(top / 20) - 1 + at}`));
      assert.equal(Math.round(top + offset), 20 * Math.floor(top / 20));
    }
    await browser.click('.label', 'd70');
    await browser.back();
    await expect(browser.run(() => Math.round(document.getElementById('flame').scrollTop)), 1350);
    await browser.run(() => document.getElementById('flame').focus());
    await browser.type(KEYS.down + KEYS.down + KEYS.down);
    await expect(browser.texts('.cursor'), ['d2']);
  });

  it('a click counts where it ends, and boxes keep their colours in print and high contrast',
     async () => {
       await browser.open('page.html');
       await browser.point('.label', 'main', [
         {type: 'pointerDown', button: 0}, {type: 'pointerMove', origin: 'pointer', x: 0, y: 20},
         {type: 'pointerUp', button: 0}
       ]);
       await expect(browser.texts('#details h2'), ['parse']);
       await expect(
           browser.run(() => {
             const {printColorAdjust, forcedColorAdjust} =
                 getComputedStyle(document.querySelector('.wide'));
             return [printColorAdjust, forcedColorAdjust];
           }),
           ['exact', 'none']);
     });

  it('markup in a name or a title stays text', async () => {
    await browser.open('page.html');
    await browser.click('.label', 'onerror');
    await browser.point('.label', 'onerror');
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
    await browser.click('.label', 'hot');
    assert.match((await browser.texts('#status'))[0], /^50.00%/);
  });

  it('a comparison shows the change, and before it the base\'s figures', async () => {
    make('diff before after -o diff.html --fail-above 5', COMPARED);
    await browser.open('diff.html');
    await expect(browser.texts('#totals'), ['1000 before, 2001 after, +100.10% (\u00b114.11)']);
    assert.equal((await browser.texts('#rows tr'))[0], '+130.10 +130.10 200 1.50k FAIL parse');
    await expect(labels(), ['all', 'main', 'parse', 'draw']);
    await browser.click('#base');
    await expect(labels(), ['all', 'main', 'parse', 'draw', 'gone']);
    await browser.click('#rows td.name', 'main');
    await expect(
        browser.texts('#callees tr'),
        ['50.00% +0.00 draw', '30.00% \u221230.00 gone', '20.00% +130.10 parse']);
  });

  it('a comparison with an empty side says so, and shows the other', async () => {
    for (const [sides, shownBy] of [['before empty', '#base=1'], ['empty before', '']]) {
      make(`diff ${sides} -o empty.html`, {before: COMPARED.before, empty: 'main 0\n'});
      await browser.open('empty.html', shownBy);
      await expect(labels(), ['all', 'main', 'draw', 'gone', 'parse']);
      const [text] = await browser.texts('body');
      assert.match(text, /empty has no samples/);
      assert.doesNotMatch(text, /NaN|Infinity/);
      assert.doesNotMatch(await browser.run(() => document.body.textContent), /"worth":[^\]]*null/);
    }
  });

  it('a pass and a failure look different, and a cause links to its frame', async () => {
    const verdictOf = async (points) => {
      make(`diff before after -o verdict.html --fail-above ${points}`, COMPARED);
      await browser.open('verdict.html');
      const colour = await browser.run(
          () => getComputedStyle(document.getElementById('verdict')).backgroundColor);
      return {text: (await browser.texts('#verdict'))[0], colour};
    };
    const passed = await verdictOf(500), failed = await verdictOf(5);
    assert.match(passed.text, /^Passed\. No function grew by more than 500 points/);
    assert.match(failed.text, /^Failed\. 1 function grew by more than 5 points/);
    assert.notEqual(passed.colour, failed.colour);
    assert.match((await browser.texts('#notes'))[0], /^Cause: parse: \+130.10 points.*Warning: /);
    await browser.click('#notes a', 'parse');
    await expect(labels(), ['all', 'main', 'parse']);
    await browser.click('#notes a', 'gone');
    await expect(labels(), ['all', 'main', 'gone']);
  });

  it('an SVG search ignores case and the root, and counts what is too small to draw', async () => {
    const small = Array.from({length: 1000}, (_, index) => `main;f${index};Malloc 5\n`);
    make('export small -o graph.svg', {small: small.join('') + 'main;rest 95000\n'});
    await browser.open('graph.svg');
    await expect(searchPicture('malloc'), 'Matched: 5.00%');
    await expect(searchPicture('all'), 'Matched: 5.00%');
    await expect(browser.texts('.match'), []);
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

  it('the controls of a tall SVG stay in view', async () => {
    make('export spike -o graph.svg', {spike: `app;${'deep;'.repeat(200)}end 1\n`});
    await browser.open('graph.svg');
    const top = await browser.run(async () => {
      scrollTo(0, 1500);
      await new Promise((resolve) => addEventListener('scroll', resolve));
      return document.getElementById('search').getBoundingClientRect().top;
    });
    assert.ok(top >= 0 && top < 40, `at ${top}`);
  });
});
