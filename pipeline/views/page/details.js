// The selected function: its weights, its callers and callees, and its hot lines.
/* global AFTER, DATA, REMARKS, amountText, byId, changeCell, element, fullName */
/* global inlinedMark, keepingPlace, moveAmongRows, nameCell, nameNodes, percentCell */
/* global isShownWhole, pickableRow, weightText, RangeView */
/* exported showDetails */

const FIRST_NEIGHBOURS = 8;

/**
 * @type {(scene: Scene, id: string, title: string, neighbours: Neighbour[], of: number, pick:
 *     (name: number) => void) => Node[]}
 */
function neighbourNodes({view, side}, id, title, neighbours, of, pick) {
  const all = side === AFTER ? neighbours :
                               neighbours.slice().sort((a, b) => b.total[side] - a.total[side]);
  /** @param {number} name */
  const trendOf = (name) => view.trendsOf(name)[1];
  if (all.length === 0) return [];
  const body = element('tbody', '');
  body.id = id;
  moveAmongRows(body);
  /** @param {Neighbour[]} some */
  const add = (some) => {
    for (const {name, total} of some) {
      const second = view.findings ? changeCell(view, total, trendOf(name) || trendOf(of)) :
                                     element('td', 'faint', amountText(view, total, AFTER));
      const row = pickableRow(
          id + name, [percentCell(view.percent(total, side)), second, nameCell(name)],
          () => pick(name));
      if (body.childElementCount === 0) row.tabIndex = 0;
      body.append(row);
    }
  };
  // A list that was opened stays open while the function is the same.
  const before = byId('details').dataset.name === String(of) && document.getElementById(id);
  const count = Math.max(FIRST_NEIGHBOURS, before ? before.childElementCount : 0);
  add(all.slice(0, count));
  const more = element('button', '', `${all.length - count} more`);
  more.dataset.key = id;
  more.hidden = all.length <= count;
  more.addEventListener('click', () => {
    add(all.slice(count));
    more.hidden = true;
    body.querySelectorAll('tr')[count].focus();
  });
  return [element('h3', '', title), element('table', '', body), more];
}

/** @type {(source: Source, view: View) => Node[]} */
function sourceNodes(source, view) {
  const whole = view.root.total[AFTER] * view.stored.worth[AFTER];
  /** @param {number} period */
  const cell = (period) => period > 0 ? percentCell(100 * period / whole) : element('td', '');
  const rows = source.lines.map(([number, total, self, text], index) => {
    const followsGap = index > 0 && source.lines[index - 1][0] + 1 < number;
    return element(
        'tr', followsGap ? 'gap' : '', cell(self), cell(total),
        element('td', 'number', String(number)), element('td', 'code', text));
  });
  const hasText = source.lines.some((line) => line[3] !== '');
  const where = ` ${source.file}${hasText ? '' : ' (not found)'}`;
  const heading = element('tr', 'faint', element('td', '', 'Self'), element('td', '', 'Total'));
  return [
    element('h3', '', 'Hot lines', element('small', '', where)),
    element('div', 'source', element('table', '', heading, ...rows))
  ];
}

/** @type {(scene: Scene, name: number, wakers: Node[], pick: (name: number) => void) => Node[]} */
function detailNodes(scene, name, wakers, pick) {
  const {view} = scene, row = view.rows.get(name);
  if (!row) return [element('p', 'faint', 'Pick a function to see its callers and callees.')];
  const when = scene.side === AFTER ? '' : ` (${view.sideNames[scene.side]})`;
  const {callers, callees} = view.neighbours(row);
  const remark = view.stored.kind === 'all' && REMARKS.get(name);
  return [
    element('h2', '', ...nameNodes(name), ...inlinedMark(view.isInlined(name))),
    element('p', 'full', isShownWhole(name) ? '' : fullName(name)),
    element('p', '', 'Total: ' + weightText(view, row.total)),
    element('p', '', 'Self: ' + weightText(view, row.self) + (remark ? ` (${remark})` : '')),
    ...wakers,
    ...(view instanceof RangeView && DATA.sources.some((source) => source.name === name) ?
            [element('p', 'faint', 'Hot lines are kept only for the whole run.')] :
            []),
    ...DATA.sources
        .filter((source) => source.name === name && DATA.views[source.view] === view.stored)
        .flatMap((source) => sourceNodes(source, view)),
    ...neighbourNodes(scene, 'callers', 'Called by' + when, callers, name, pick),
    ...neighbourNodes(scene, 'callees', 'Calls' + when, callees, name, pick)
  ];
}

/** @type {(scene: Scene, name: number, wakers: Node[], pick: (name: number) => void) => void} */
function showDetails(scene, name, wakers, pick) {
  const pane = byId('details');
  keepingPlace(pane, () => pane.replaceChildren(...detailNodes(scene, name, wakers, pick)));
  if (pane.dataset.name !== String(name)) pane.scrollTop = 0;
  pane.dataset.name = String(name);
}
