// How a search matches a name, in the page and in the SVG. It is the twin of
// formats/text/pattern.cpp.
/* global Expression */
/* exported searchFor */

// As in formats/text/short_name.h, but of a bounded length, since the browser backtracks.
const CLONE_SUFFIX =
    /(?!^)(\.(constprop|isra|part|lto_priv|llvm|__uniq|__part|clone|specialized|warm|bolt)(\.[0-9A-F]+){1,9}|\.(cold|localalias|argprom|argelim|retelim|cfi|bolt\.org|org\.0)(\.\d+){0,9}){1,9}$/;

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
    const unsuffixed = bare.replace(/^([^@]+)@[@A-Z_.\d]*\d$/, '$1').replace(CLONE_SUFFIX, '');
    return isIn(bare) || (unsuffixed !== bare && isIn(unsuffixed)) ||
        (text.includes('<') && isIn(name));
  };
}
