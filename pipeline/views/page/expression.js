// Regular expressions in RE2's syntax, ignoring case. The browser's own can take exponential time,
// and freeze the tab, so this one follows all alternatives at once.
/* exported Expression */

/**
 * @typedef {{letter?: RegExp, holds?: (before: string, after: string) => boolean, next: Step[]}}
 *     Step  It takes a letter, or checks the two around a place, or else only branches.
 * @typedef {(next: Step) => Step} Piece  Makes the steps of a part, given those that follow it.
 * @typedef {{steps: Step[], before: string, moves: Map<string, Progress | null>}} Progress
 */

class Expression {
  /** @param {string} text  Throws SyntaxError. */
  constructor(text) {
    /** @type {string[]} */
    this.tokens =
        text.match(
            /\(\?(?:P?<\w+>|[imsU-]*[:)])|\[\^?\]?(?:\[:\w+:\]|\\[^]|[^\]])*\]|\\x\w\w|\\[pP]\{\w+\}|\\[^]|(?:[*+?]|\{\d+(?:,\d*)?\})\??|[^]/gu) ||
        [];
    /** @type {Map<Step, number>} */
    this.numbers = new Map();
    const whole = this.alternatives();
    if (this.tokens.length > 0) throw new SyntaxError('a stray )');
    this.end = this.step({next: []});
    this.start = whole(this.end);
    /** @type {Map<string, Progress>} */
    this.known = new Map();
  }

  /** @param {Step} step */
  step(step) {
    if (this.numbers.size === 5000) throw new SyntaxError('too large');
    this.numbers.set(step, this.numbers.size);
    return step;
  }

  /** @returns {Piece} */
  alternatives() {
    /** @type {Piece[][]} */
    const branches = [[]];
    while (this.tokens.length > 0 && this.tokens[0] !== ')') {
      const token = this.tokens.shift() || '', pieces = branches[branches.length - 1];
      if (token === '|') {
        branches.push([]);
      } else {
        pieces.push(
            /^([*+?]|\{\d)/.test(token) ? this.repeated(pieces.pop(), token) : this.atom(token));
      }
    }
    return (next) => this.step({
      next: branches.map((pieces) => pieces.reduceRight((rest, piece) => piece(rest), next))
    });
  }

  /** @type {(piece: Piece | undefined, token: string) => Piece} */
  repeated(piece, token) {
    if (!piece) throw new SyntaxError('nothing to repeat');
    const counts = {'*': '0,', '+': '1,', '?': '0,1'}[token[0]] ||
        token.slice(1, token.indexOf('}'));
    const bounds = counts.split(',').map((text) => text ? Number(text) : Infinity);
    const least = bounds[0], most = bounds[bounds.length - 1];
    return (next) => {
      let first = this.step({next: [next]});
      if (most === Infinity) first.next.push(piece(first));
      for (let count = least; most !== Infinity && count < most; ++count)
        first = this.step({next: [piece(first), next]});
      for (let count = 0; count < least; ++count) first = piece(first);
      return first;
    };
  }

  /** @type {(token: string) => Piece} */
  atom(token) {
    if (/^\(\?.*\)$/.test(token)) return (next) => this.step({next: [next]});  // Flags.
    if (token[0] === '(') {
      const group = this.alternatives();
      if (this.tokens.shift() !== ')') throw new SyntaxError('a missing )');
      return group;
    }
    /** @type {(before: string, after: string) => boolean} */
    const isEdge = (before, after) => /\w/.test(before) !== /\w/.test(after);
    /** @type {Record<string, typeof isEdge | undefined>} */
    const checks = {
      '^': (before) => before === '',
      '$': (_, after) => after === '',
      '\\b': isEdge,
      '\\B': (before, after) => !isEdge(before, after),
    };
    const holds = checks[{'\\A': '^', '\\z': '$'}[token] || token];
    if (holds) return (next) => this.step({holds, next: [next]});
    /** @type {Record<string, string>} */
    const classes = {
      alpha: 'a-z',
      lower: 'a-z',
      upper: 'a-z',
      alnum: 'a-z\\d',
      digit: '\\d',
      xdigit: '\\da-f',
      space: '\\s',
      word: '\\w'
    };
    // One letter takes the browser no time.
    const letter = new RegExp(
        token.replace(/\[:(\w+):\]/g, (_, name) => classes[name]).replace(/^(\[\^?)\]/, '$1\\]'),
        /^\\p/i.test(token) ? 'iu' : 'i');
    return (next) => this.step({letter, next: [next]});
  }

  /** @type {(steps: Step[], before: string) => Progress} */
  progress(steps, before) {
    const key = before + steps.map((step) => this.numbers.get(step)).sort().join();
    if (this.known.size === 10000) this.known.clear();
    const progress = this.known.get(key) || {steps, before, moves: new Map()};
    this.known.set(key, progress);
    return progress;
  }

  /** @type {(from: Progress, after: string) => Progress | null} Null once it has matched. */
  move(from, after) {
    const reached = new Set([this.start, ...from.steps]);
    /** @type {Set<Step>} */
    const taken = new Set();
    for (const {letter, holds, next} of reached) {
      if (letter ? letter.test(after) : !holds || holds(from.before, after))
        next.forEach((step) => (letter ? taken : reached).add(step));
    }
    return reached.has(this.end) ? null :
                                   this.progress(Array.from(taken), /\w/.test(after) ? 'w' : ' ');
  }

  /** @param {string} text */
  isIn(text) {
    let at = this.progress([], '');
    for (const letter of [...text, '']) {
      if (!at.moves.has(letter)) at.moves.set(letter, this.move(at, letter));
      const next = at.moves.get(letter);
      if (!next) return true;
      at = next;
    }
    return false;
  }
}
