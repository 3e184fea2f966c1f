// What ended the waits of the selected function, with the stack of each waker.
/* global AFTER, NAMES, amountText, element, fullName, nameNodes */
/* exported wakerNodes */

const FIRST_WAKERS = 6;

/**
 * @type {(data: TimelineData, view: View, sums: [number, number][], linkTo: (stack: number[]) =>
 *     HTMLElement | null) => Node[]}
 */
function wakerNodes({stored}, view, sums, linkTo) {
  if (sums.length === 0) return [];
  const whole = sums.reduce((sum, [, weight]) => sum + weight, 0);
  const items = sums.map(([number, weight]) => {
    const {name, comm, stack} = stored.wakers[number];
    const amount = amountText(view, [0, weight * stored.worth / view.stored.worth[AFTER]], AFTER);
    const line = [
      element('span', 'figure', `${(100 * weight / whole).toFixed(0)}% (${amount})`), ' ',
      ...nameNodes(name), element('small', 'scope', comm && ` in ${comm}`)
    ];
    if (stack.length === 0) return element('p', 'waker', ...line);
    const summary = element('summary', '', ...line), item = element('details', 'waker', summary);
    summary.title = fullName(name);
    summary.dataset.key = 'waker' + number;
    item.addEventListener('toggle', () => {
      const link = linkTo(stack.slice(0, stack.lastIndexOf(name) + 1 || stack.length));
      if (link) link.append(`Show ${NAMES[name].own} in the graph`);
      const frames =
          stack.map((frame) => element('li', frame === name ? 'own' : '', ...nameNodes(frame)));
      item.append(element('ol', '', ...frames.reverse()), link || '');
    }, {once: true});
    return item;
  });
  const more = element('button', '', `${items.length - FIRST_WAKERS} more`);
  more.hidden = items.length <= FIRST_WAKERS;
  more.addEventListener('click', () => more.replaceWith(...items.slice(FIRST_WAKERS)));
  return [element('h3', '', 'Woken by'), element('div', '', ...items.slice(0, FIRST_WAKERS), more)];
}
