// Patterns and the names that they match, for the flags, the page and the SVG alike.
'use strict';

const PUSH = 'std::vector<Widget>::push_back', CHARS = 'std::vector<char*>::clear';
const BOUND = `${'deep::'.repeat(40)}upper_bound`;
exports.NAMES = [
  '[gzip]',
  'parse',
  'parse_all',
  'Less::operator()',
  'Less::operator++',
  'Less::operator|',
  PUSH,
  CHARS,
  'std::vector<char>::clear',
  'Widget::draw',
  'main.main',
  'main_main',
  'main.(*T).Run',
  'App\\Foo',
  'memcpy@@GLIBC_2.14',
  '-[View init]',
  '<module>',
  'fn12',
  'colour',
  BOUND,
  'map::lower_bound'
];
exports.CASES = [
  ['[gzip]', ['[gzip]']],
  ['operator()', ['Less::operator()']],
  ['operator++', ['Less::operator++']],
  ['Less::operator|', ['Less::operator|']],
  ['  parse ', ['parse', 'parse_all']],
  ['^parse$', ['parse']],
  ['colou?r|^fn\\d{2}$', ['fn12', 'colour']],
  ['fn[0-9]+', ['fn12']],
  ['^[[:alpha:]]+\\b$', ['parse', 'colour', 'memcpy@@GLIBC_2.14']],
  ['Widget', ['Widget::draw']],
  ['vector::push', [PUSH]],
  ['vector<Widget', [PUSH]],
  ['vector<.*t>', [PUSH]],
  [CHARS, [CHARS]],
  ['main.main', ['main.main']],
  ['main.(*T).Run', ['main.(*T).Run']],
  ['App\\Foo', ['App\\Foo']],
  ['^memcpy$', ['memcpy@@GLIBC_2.14']],
  ['-[View init]', ['-[View init]']],
  ['.'.repeat(40), [BOUND]],
  ['module', ['<module>']],
  ['(.*::)*lower_bound', ['map::lower_bound']],
];
