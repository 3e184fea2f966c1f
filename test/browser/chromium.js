// Drives a headless Chromium through chromedriver, with the few WebDriver commands that are needed.
'use strict';
const {spawn} = require('child_process');
const {Browser} = require('./browser.js');

const PATHS = {
  Navigate: '/url',
  Back: '/back',
  SwitchToFrame: '/frame',
  ExecuteScript: '/execute/sync',
  PerformActions: '/actions'
};

function portOf(driver) {
  return new Promise((resolve, reject) => {
    let said = '';
    driver.on('error', reject).on('exit', () => reject(new Error('chromedriver ended: ' + said)));
    driver.stdout.on('data', (text) => {
      const match = /successfully on port (\d+)/.exec(said += text);
      if (match) resolve(match[1]);
    });
  });
}

class Chromium extends Browser {
  async start() {
    this.driver = spawn('chromedriver', ['--port=0'], {stdio: ['ignore', 'pipe', 'ignore']});
    this.url = `http://127.0.0.1:${await portOf(this.driver)}/session`;
    const args = [
      '--headless', '--disable-gpu', '--disable-background-networking',
      '--disable-component-update', '--window-size=1400,900'
    ];
    // Its sandbox refuses to start as root.
    if (process.getuid() === 0) args.push('--no-sandbox');
    const {sessionId} = await this.post('', {
      capabilities:
          {alwaysMatch: {'goog:chromeOptions': {args}, 'goog:loggingPrefs': {browser: 'SEVERE'}}}
    });
    this.url += '/' + sessionId;
    return this;
  }

  async stop() {
    await fetch(this.url, {method: 'DELETE'});
    this.driver.kill();
  }

  send(command, body) {
    return this.post(PATHS[command], body);
  }

  async post(path, body) {
    const response = await fetch(this.url + path, {method: 'POST', body: JSON.stringify(body)});
    const {value} = await response.json();
    if (!response.ok) throw new Error(`${path}: ${value.message}`);
    return value;
  }

  async errors() {
    return (await this.post('/se/log', {type: 'browser'})).map((entry) => entry.message);
  }
}

module.exports = {Chromium};
