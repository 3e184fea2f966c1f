// What the tests do with a browser. A subclass starts one, and sends it WebDriver's commands.
'use strict';
const {pathToFileURL} = require('url');

const KEYS = {
  enter: '\uE007',
  escape: '\uE00C',
  backspace: '\uE003',
  right: '\uE014',
  down: '\uE015',
  tab: '\uE004',
  home: '\uE011',
  shift: '\uE008'
};

class Browser {
  async open(file, fragment = '') {
    await this.send('Navigate', {url: 'about:blank'});
    await this.send('Navigate', {url: pathToFileURL(file) + fragment});
  }

  back() {
    return this.send('Back', {});
  }

  // Runs a function in the page.
  run(code, ...args) {
    return this.send('ExecuteScript', {script: `return (${code})(...arguments)`, args});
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
    await this.send('PerformActions', {
      actions: [
        {type: 'pointer', id: 'mouse', actions: [{type: 'pointerMove', x, y, duration: 0}, ...more]}
      ]
    });
  }

  click(selector, text = '') {
    return this.point(
        selector, text, [{type: 'pointerDown', button: 0}, {type: 'pointerUp', button: 0}]);
  }

  type(text, heldKey = '') {
    const actions =
        Array.from(text).flatMap((value) => [{type: 'keyDown', value}, {type: 'keyUp', value}]);
    if (heldKey) {
      actions.unshift({type: 'keyDown', value: heldKey});
      actions.push({type: 'keyUp', value: heldKey});
    }
    return this.send('PerformActions', {actions: [{type: 'key', id: 'keyboard', actions}]});
  }
}

module.exports = {
  Browser,
  KEYS
};
