// The cases of page_test.js for the timeline.
'use strict';
const assert = require('assert').strict;
const {execSync} = require('child_process');
const {it} = require('node:test');
const {KEYS} = require('./browser.js');
const builtRecording = require('./built_recording.js');

const SPIKY = `#include <pthread.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>
pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
double start;
double now(void) { struct timespec t; clock_gettime(CLOCK_MONOTONIC, &t); return t.tv_sec + t.tv_nsec / 1e9 - start; }
void work(double until) { while (now() < until) for (volatile int i = 0; i < 20000;) ++i; }
void compact(void) { pthread_mutex_lock(&lock); work(0.85); pthread_mutex_unlock(&lock); }
void serve(double until) { work(until); }
void lookup(void) { pthread_mutex_lock(&lock); pthread_mutex_unlock(&lock); }
void* reader(void* none) { prctl(PR_SET_NAME, "reader"); while (now() < 1.5) { lookup(); usleep(5000); } return 0; }
int main(void) {
  pthread_t other;
  start = now();
  pthread_create(&other, 0, reader, 0);
  serve(0.6); compact(); serve(1.5);
  pthread_join(other, 0);
}
`;

module.exports = (browser, make) => {
  const text = async (selector) => (await browser.texts(selector))[0];
  const shownRange = async () => (await text('#range')).match(/--time (\S+)/)[1];
  const rowOf = (name) => browser.run(
      (own) => Array.from(document.querySelectorAll('#rows tr'))
                   .filter((row) => row.lastChild.title === own)
                   .flatMap((row) => Array.from(row.children, (cell) => cell.textContent)),
      name);

  it('a dragged range limits the panes as --time does, and the link keeps it', async () => {
    make(
        'record -N --wall -o spiky.data ./spiky; pipex export -q spiky.data -o spiky.html',
        {'spiky.c': SPIKY}, 'gcc -pthread -o spiky spiky.c');
    await browser.open('spiky.html');
    await browser.point('#activity', '', [
      {type: 'pointerDown', button: 0}, {type: 'pointerMove', origin: 'pointer', x: 200, y: 0},
      {type: 'pointerUp', button: 0}
    ]);
    const folded =
        execSync(`pipex export -q spiky.data --format folded --time ${await shownRange()}`);
    const sumOf = (part) => String(folded)
                                .split('\n')
                                .filter((line) => line.includes(part))
                                .reduce((sum, line) => sum + Number(line.split(' ').pop()), 0);
    const wanted = ['compact', 'serve'].map(
        (name) => (100 * sumOf(`;${name};`) / sumOf(';')).toFixed(2) + '%');
    const totals = async () => [(await rowOf('compact'))[3], (await rowOf('serve'))[3]];
    assert.deepEqual(await totals(), wanted);
    await browser.open('spiky.html', await browser.run(() => location.hash));
    assert.deepEqual(await totals(), wanted);
    assert.match(await text('#totals'), /samples, in the range$/);
    await browser.click('#whole');
    assert.notDeepEqual(await totals(), wanted);
  });

  it('the heat map follows the colour scheme of the system', async () => {
    make('export recording --kallsyms kallsyms -o even.html', builtRecording(1500, () => 'serve'));
    await browser.open('even.html');
    const picture = () => browser.run(() => document.querySelector('#heat').toDataURL());
    const before = await picture();
    await browser.run(() => {
      const value = !matchMedia('(prefers-color-scheme: dark)').matches;
      Object.defineProperty(MediaQueryList.prototype, 'matches', {value});
    });
    await browser.click('#invert');  // Like the system's change, it shows the page again.
    assert.notEqual(await picture(), before);
  });

  it('keys go to a spike, compare it with the rest, and select any range', async () => {
    make(
        'export recording --kallsyms kallsyms -o burst.html',
        builtRecording(1500, (at) => at >= 600 && at < 850 ? 'compact' : 'serve'));
    await browser.open('burst.html');
    assert.deepEqual(await browser.texts('#spikes button'), ['compact']);
    await browser.type('n');
    assert.equal(await text('#details h2'), 'compact');
    assert.equal(await shownRange(), '+0.6,+0.85');
    await browser.type('c');
    assert.ok(Number((await rowOf('compact'))[1]) > 70);
    assert.match(await text('#totals'), /elsewhere, .* in the range$/);
    assert.ok((await browser.texts('#rows td.grew')).length > 0);
    await browser.type('b');
    assert.ok((await browser.texts('.label')).includes('serve'));
    await browser.run(() => document.getElementById('tracks').focus());
    await browser.type(KEYS.escape + KEYS.home + KEYS.down);
    await browser.type(KEYS.down + KEYS.down, KEYS.shift);
    assert.equal(await shownRange(), '+0.005,+0.015');
  });

  it('each thread has a lane, and a wait leads to the stack of its waker', async () => {
    make('export -q spiky.data --wall -o wall.html', {});
    await browser.open('wall.html');
    assert.deepEqual(
        (await browser.texts('#lanes span')).map((label) => label.split(' ')[0]),
        ['spiky', 'reader']);
    const isBlue =
        await browser.run(() => Array.from(document.querySelectorAll('#lanes canvas'), (canvas) => {
          const {data} = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
          return data.filter((blue, at) => at % 4 === 2 && blue > 200).length > data.length / 8;
        }));
    assert.deepEqual(isBlue, [false, true]);
    // Only root may record wake-ups.
    if (!String(execSync('pipex evlist -i spiky.data')).includes('sched_waking')) return;
    await browser.type('/^lookup$');
    await browser.click('#rows td.name', 'lookup');
    assert.match(await text('.waker summary'), /^\d+% \(\d+ ms\) compact in spiky$/);
    await browser.run(() => document.querySelector('.waker summary').click());
    await browser.run(() => new Promise((resolve) => setTimeout(resolve, 50)));
    assert.match((await browser.texts('.waker li')).join(' '), /compact main/);
    await browser.run(() => document.querySelector('.waker a').click());
    assert.equal(await text('#details h2'), 'compact');
  });
};
