// A loopback stand-in for Pyroscope's POST /ingest, as its documentation describes it. It prints
// its port, keeps each body that it accepts as got-N.pb.gz, and logs each request to "requests".
'use strict';
const fs = require('fs');
const http = require('http');

/** @type {(method: string | undefined, url: URL, body: Buffer) => string} Empty if it has none. */
function faultOf(method, url, body) {
  const [from, until] = ['from', 'until'].map((name) => Number(url.searchParams.get(name)));
  if (method !== 'POST' || url.pathname !== '/ingest') return 'not POST /ingest';
  if (!/^[\w.-]+(\{.*\})?$/.test(url.searchParams.get('name') || '')) return 'no name';
  if (!(from < until) || Math.abs(from - Date.now() / 1000) > 600) return 'not Unix times of now';
  if (url.searchParams.get('format') !== 'pprof') return 'not pprof, so it is taken as folded';
  return body[0] === 0x1f ? '' : 'not gzipped';
}

let count = 0;
const server = http.createServer((request, response) => {
  /** @type {Buffer[]} */
  const parts = [];
  request.on('data', (part) => parts.push(part)).on('end', () => {
    const body = Buffer.concat(parts);
    const fault = faultOf(request.method, new URL(request.url || '', 'http://127.0.0.1'), body);
    if (!fault) fs.writeFileSync(`got-${count++}.pb.gz`, body);
    fs.appendFileSync('requests', (fault || 'accepted') + '\n');
    response.writeHead(fault ? 400 : 200).end();
  });
});
server.listen(0, '127.0.0.1', () => console.log(server.address().port));
