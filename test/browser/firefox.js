// Drives a headless Firefox through Marionette, its own port for WebDriver's commands. Debian has
// no geckodriver.
'use strict';
const {spawn} = require('child_process');
const {once} = require('events');
const {existsSync, mkdtempSync, readFileSync, writeFileSync} = require('fs');
const {connect} = require('net');
const {setTimeout: sleep} = require('timers/promises');
const {Browser} = require('./browser.js');

class Firefox extends Browser {
  async start() {
    const profile = mkdtempSync('firefox'), portFile = `${profile}/MarionetteActivePort`;
    writeFileSync(`${profile}/user.js`, 'user_pref("marionette.port", 0);\n');
    this.process = spawn(
        'sh',
        [
          '-c', 'exec "$(command -v firefox-esr || command -v firefox)" "$@"', 'sh', '--headless',
          '--marionette', '--remote-allow-system-access', '--profile', profile
        ],
        {stdio: 'ignore'});
    while (!existsSync(portFile) || readFileSync(portFile).length === 0) {
      if (this.process.exitCode !== null) throw new Error('Firefox ended as it started');
      await sleep(50);
    }
    this.socket = connect(Number(readFileSync(portFile)), '127.0.0.1');
    this.chunks = this.socket[Symbol.asyncIterator]();
    this.unread = Buffer.alloc(0);
    await this.receive();  // Its greeting.
    await this.send('NewSession', {});
    await this.send('SetWindowRect', {width: 1400, height: 900});
    await this.errors();
    return this;
  }

  async stop() {
    this.socket.destroy();
    this.process.kill('SIGKILL');
    await once(this.process, 'exit');
  }

  // A message is its length in bytes, a colon, and JSON.
  async receive() {
    for (;;) {
      const colon = this.unread.indexOf(':');
      const end = colon + 1 + Number(this.unread.subarray(0, colon));
      if (colon > 0 && end <= this.unread.length) {
        const message = JSON.parse(this.unread.subarray(colon + 1, end));
        this.unread = this.unread.subarray(end);
        return message;
      }
      this.unread = Buffer.concat([this.unread, (await this.chunks.next()).value]);
    }
  }

  async send(command, body, module = 'WebDriver') {
    const text = JSON.stringify([0, 1, `${module}:${command}`, body]);
    this.socket.write(`${Buffer.byteLength(text)}:${text}`);
    const [, , error, result] = await this.receive();
    if (error) throw new Error(`${command}: ${error.message}`);
    return result && result.value;
  }

  async errors() {
    await this.send('SetContext', {value: 'chrome'}, 'Marionette');
    const messages = await this.run(`() => {
      const all = Services.console.getMessageArray().map(String);
      Services.console.reset();
      return all;
    }`);
    await this.send('SetContext', {value: 'content'}, 'Marionette');
    return messages.filter((text) => text.includes('JavaScript Error') && text.includes('file://'));
  }
}

module.exports = {Firefox};
