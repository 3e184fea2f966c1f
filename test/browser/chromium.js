// Drives a headless Chromium through chromedriver, with the few WebDriver commands that are needed.
'use strict';
const {spawn} = require('child_process');
const {pathToFileURL} = require('url');

const KEYS = {
  enter: '\uE007',
  escape: '\uE00C',
  backspace: '\uE003',
  right: '\uE014',
  down: '\uE015',
  tab: '\uE004'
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

class Chromium {
  async start() {
    this.driver = spawn('chromedriver', ['--port=0'], {stdio: ['ignore', 'pipe', 'ignore']});
    this.url = `http://127.0.0.1:${await portOf(this.driver)}/session`;
    const args = [
      '--headless', '--disable-gpu', '--disable-background-networking',
      '--disable-component-update', '--window-size=1400,900'
    ];
    // Its sandbox refuses to start as root.
    if (process.getuid() === 0) args.push('--no-sandbox');
    const {sessionId} = await this.send('', {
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

  async send(path, body) {
    const response = await fetch(this.url + path, {method: 'POST', body: JSON.stringify(body)});
    const {value} = await response.json();
    if (!response.ok) throw new Error(`${path}: ${value.message}`);
    return value;
  }

  async open(file, fragment = '') {
    await this.send('/url', {url: 'about:blank'});
    await this.send('/url', {url: pathToFileURL(file) + fragment});
  }

  // Runs a function in the page.
  run(code, ...args) {
    return this.send('/execute/sync', {script: `return (${code})(...arguments)`, args});
  }

  texts(selector) {
    return this.run(
        (all) => Array.from(
            document.querySelectorAll(all),
            (node) => (node.innerText || node.textContent).replace(/\s+/g, ' ').trim()),
        selector);
  }

  // Moves the mouse to the first match that holds the text, and does the `more` there.
  async point(selector, text, more = []) {
    const [x, y] = await this.run((all, part) => {
      const box = Array.from(document.querySelectorAll(all))
                      .find((node) => node.textContent.includes(part))
                      .getBoundingClientRect();
      return [Math.round(box.x + box.width / 2), Math.round(box.y + box.height / 2)];
    }, selector, text);
    await this.send('/actions', {
      actions: [
        {type: 'pointer', id: 'mouse', actions: [{type: 'pointerMove', x, y, duration: 0}, ...more]}
      ]
    });
  }

  click(selector, text = '') {
    return this.point(
        selector, text, [{type: 'pointerDown', button: 0}, {type: 'pointerUp', button: 0}]);
  }

  type(text) {
    const actions =
        Array.from(text).flatMap((value) => [{type: 'keyDown', value}, {type: 'keyUp', value}]);
    return this.send('/actions', {actions: [{type: 'key', id: 'keyboard', actions}]});
  }

  async errors() {
    return (await this.send('/se/log', {type: 'browser'})).map((entry) => entry.message);
  }
}

module.exports = {
  Chromium,
  KEYS
};
