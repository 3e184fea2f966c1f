// Stands before a test's ClickHouse, and spoils the requests that match a pattern. It prints its
// port:
//   node faulty_proxy.js PORT FAULT PATTERN [KEY CERTIFICATE]
// "mute" passes the first match on, and drops its reply. "refuse" passes none on, and "hang" never
// answers. A number cuts so many bytes off each reply, which then seems whole.
'use strict';
const {readFileSync} = require('fs');
const http = require('http');
const https = require('https');

const [port, fault, pattern, key, certificate] = process.argv.slice(2);
let matches = 0;

async function bodyOf(stream) {
  const pieces = [];
  for await (const piece of stream) pieces.push(piece);
  return Buffer.concat(pieces);
}

async function serve(request, response) {
  const body = await bodyOf(request);
  const own = new RegExp(pattern).test(body.toString('latin1')) ? fault : '';
  if (own === 'hang') return;
  if (own === 'refuse') return request.socket.destroy();
  const options =
      {host: '127.0.0.1', port, method: 'POST', path: request.url, headers: request.headers};
  const reply = await new Promise((resolve) => http.request(options, resolve).end(body));
  const answer = await bodyOf(reply);
  if (own === 'mute' && ++matches === 1) return request.socket.destroy();
  response.writeHead(reply.statusCode)
      .end(answer.subarray(0, Math.max(0, answer.length - (Number(own) || 0))));
}

const server = key ?
    https.createServer({key: readFileSync(key), cert: readFileSync(certificate)}, serve) :
    http.createServer(serve);
server.listen(0, '127.0.0.1', () => console.log(String(server.address().port)));
setTimeout(() => process.exit(), 120000);
