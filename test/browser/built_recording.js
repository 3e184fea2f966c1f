// Builds a recording with exact times, for cases that a busy machine would disturb.
'use strict';

const KERNEL = 0xffffffff81000000n, CONTEXT_KERNEL = -128n, MILLISECOND = 1000000;
const [MMAP, SAMPLE, ATTR] = [1, 9, 64];

function words(...values) {
  return Buffer.from(BigUint64Array.from(values, BigInt).buffer);
}

function record(type, body) {
  const size = BigInt(8 + body.length), inKernel = 1n;
  return Buffer.concat([words(size << 48n | inKernel << 32n | BigInt(type)), body]);
}

// One thread has a sample of cpu-clock each millisecond, in the kernel function that `nameAt`
// gives. The result is the recording and its kallsyms.
module.exports = (milliseconds, nameAt) => {
  const times = Array.from({length: milliseconds}, (_, at) => at);
  const names = ['_text', ...new Set(times.map(nameAt)), '_etext'];
  const addressOf = (name) => KERNEL + BigInt(0x100 * names.indexOf(name));
  const sizeAndSoftware = 64n << 32n | 1n, ipTidTimeChainAndPeriod = 0x127, thread = 7n << 32n | 7n;
  const recording = Buffer.concat([
    Buffer.from('PERFILE2'), words(16),
    record(ATTR, words(sizeAndSoftware, 0, MILLISECOND, ipTidTimeChainAndPeriod, 0, 0, 0, 0)),
    record(MMAP, Buffer.concat([
      words(0xffffffff, KERNEL, 0x10000, KERNEL), Buffer.from('[kernel.kallsyms]_text\0\0')
    ])),
    ...times.map((at) => {
      const address = addressOf(nameAt(at)), time = (1000 + at) * MILLISECOND;
      return record(SAMPLE, words(address, thread, time, MILLISECOND, 2, CONTEXT_KERNEL, address));
    })
  ]);
  const kallsyms = names.map((name) => `${addressOf(name).toString(16)} T ${name}\n`).join('');
  return {recording, kallsyms};
};
