// How a search matches a name, in the page and in the SVG. It is the twin of
// formats/text/pattern.cpp.
/* global Expression */
/* exported searchFor */

/** @param {string} text */
function readsAsExpression(text) {
  const rest = text.replace(/operator(\|\||\|=|\|)($|[(<])/g, 'operator ');
  if (/^\.+$|^\^|\$$|\\|\||\.[*+?]|\(\?/.test(rest)) return true;
  return /^(\w|::|[-^*+?]|\[[^\]: ]*\]|\{[\d,]+\}|\([\w:]+\)[*+?])+$/.test(rest) &&
      /[*+?[{]/.test(rest) && !/^\[[^\]]*\]$|operator\W/.test(rest);
}

/** @param {string} name */
function withoutTemplateArguments(name) {
  if (!name.includes('<')) return name;
  let bare = '', depth = 0;
  for (const part of name.split(/([<>])/)) {
    if (part === '<' && (depth > 0 || (/\w/.test(bare.slice(-1)) && !bare.endsWith('operator')))) {
      ++depth;
    } else if (depth === 0) {
      bare += part;
    } else if (part === '>') {
      --depth;
    }
  }
  return depth === 0 ? bare : name;
}

/** @type {(given: string) => ((name: string) => boolean) | null} Null if nothing is asked for. */
function searchFor(given) {
  const text = given.trim(), lower = text.toLowerCase();
  if (text === '') return null;
  /** @type {Expression | null} */
  let expression = null;
  try {
    if (readsAsExpression(text)) expression = new Expression(text);
  } catch (error) {
    // It is half typed, or a name.
  }
  /** @param {string} subject */
  const isIn = (subject) =>
      subject.toLowerCase().includes(lower) || (expression !== null && expression.isIn(subject));
  return (name) => {
    const bare = withoutTemplateArguments(name);
    const unversioned = bare.replace(/^([^@]+)@[@A-Z_.\d]*\d$/, '$1');
    return isIn(bare) || (unversioned !== bare && isIn(unversioned)) ||
        (text.includes('<') && isIn(name));
  };
}
