// The sortable table of functions.
/* global AFTER, BEFORE, DATA, NAMES, amountText, byId, changeCell, element, moveAmongRows */
/* global PREEMPTED, WAITING, capitalized, keepingPlace, nameCell, percentCell, pickableRow */
/* exported FunctionTable, REMARKS */

/**
 * @typedef {object} Column
 * @property {string} key  As the URL has it. With a minus, the order is reversed.
 * @property {string} title
 * @property {string} [style]
 * @property {(row: Row) => number | string} order  Numbers fall, and texts rise.
 * @property {(row: Row) => HTMLElement} cell
 */

// Of two remarks on one function, the first is the weightier.
const REMARKS = new Map(DATA.remarks.slice().reverse());

/** @type {(view: View) => Column[]} */
function columnsOf(view) {
  /** @type {(key: string, title: string, part: 'self' | 'total', side: number) => Column} */
  const share = (key, title, part, side) => ({
    key,
    title,
    order: (row) => row[part][side],
    cell: (row) => percentCell(view.percent(row[part], side))
  });
  /** @type {(key: string, title: string, part: 'self' | 'total') => Column} */
  const change = (key, title, part) => ({
    key,
    title,
    order: (row) => view.change(row[part]),
    cell: (row) => changeCell(view, row[part], view.trendsOf(row.name)[part === 'self' ? 0 : 1])
  });
  /**
   * @type {(key: string, title: string, order: Column['order'], text: (row: Row) => string) =>
   *     Column}
   */
  const optional = (key, title, order, text) =>
      ({key, title, style: 'optional', order, cell: (row) => element('td', 'faint', text(row))});
  /** @type {(part: 'self' | 'total') => Column} */
  const amount = (part) => optional(
      part + '-amount', DATA.unit === 'ns' ? 'Time' : 'Amount', (row) => row[part][AFTER],
      (row) => amountText(view, row[part], AFTER));
  /** @param {Row} row */
  const remark = (row) => view.stored.kind === 'all' && REMARKS.get(row.name) || '';
  /** @type {Column} */
  const name = {
    key: 'name',
    title: 'Function',
    style: 'name',
    order: (row) => NAMES[row.name].own.toLowerCase(),
    cell: (row) => {
      const cell = nameCell(row.name);
      // The notes have no room in a narrow window.
      cell.classList.toggle('fails', remark(row).startsWith('FAIL'));
      return cell;
    }
  };

  if (view.findings) {
    const {isByShare} = view.findings, [before, after] = view.sideNames;
    /** @type {(key: string, title: string, side: number) => Column} */
    const cost = (key, title, side) => ({
      key,
      title,
      style: 'detail',
      order: (row) => row.self[side],
      cell: (row) => isByShare ? percentCell(view.percent(row.self, side)) :
                                 element('td', '', amountText(view, row.self, side))
    });
    return [
      change('self', '\u0394 self', 'self'), change('total', '\u0394 total', 'total'),
      cost('before', 'Self ' + before, BEFORE), cost('after', capitalized(after), AFTER),
      ...(DATA.findings ? [optional('note', 'Note', (row) => remark(row) || '~', remark)] : []),
      name
    ];
  }
  const samples =
      optional('samples', 'Samples', (row) => row.samples, (row) => String(row.samples));
  /** @type {(key: string, title: string, part: (total: Sides) => number) => Column} */
  const wait = (key, title, part) => optional(
      key, title, (row) => part(row.total), (row) => amountText(view, [0, part(row.total)], AFTER));
  const waits = [
    wait('waiting', 'Blocked', (total) => total[WAITING] - total[PREEMPTED]),
    wait('preempted', 'Waiting for a CPU', (total) => total[PREEMPTED])
  ];
  return [share('self', 'Self', 'self', AFTER), amount('self')].concat(
      view.stored.samples > 0 && !DATA.hasWaits ? [samples] : [],
      share('total', 'Total', 'total', AFTER), amount('total'), DATA.hasWaits ? waits : [], name);
}

/** @type {(column: Column, row: Row) => HTMLElement} */
function cellOf(column, row) {
  const cell = column.cell(row);
  if (column.style) cell.classList.add(column.style);
  return cell;
}

const ROWS_AT_ONCE = 100, MOST_ROWS_FOR_FOCUS = 1000;

class FunctionTable {
  /**
   * @param {(key: string) => void} sortBy
   * @param {(name: number) => void} pick
   */
  constructor(sortBy, pick) {
    this.sortBy = sortBy;
    this.pick = pick;
    /** @type {Column[]} */
    this.columns = [];
    /** @type {Row[]} */
    this.rows = [];
    this.selected = 0;
    this.body = byId('rows');
    moveAmongRows(this.body);
    byId('more').addEventListener('click', () => this.addRows());
    new IntersectionObserver(([more]) => more.isIntersecting && this.addRows())
        .observe(byId('more'));
  }

  /** @type {(view: View, sort: string, matches: ((name: number) => boolean) | null) => void} */
  show(view, sort, matches) {
    this.columns = columnsOf(view);
    const sorted =
        this.columns.find((column) => column.key === sort.replace(/^-/, '')) || this.columns[0];
    const sign = sort.startsWith('-') ? -1 : 1;
    const keyed = Array.from(view.rows.values(), (row) => ({row, key: sorted.order(row)}))
                      .filter(({row}) => !matches || matches(row.name));
    const rises = sorted.key === 'name' || sorted.key === 'note';
    const way = rises ? sign : -sign;
    keyed.sort((a, b) => a.key === b.key ? 0 : a.key > b.key ? way : -way);
    this.rows = keyed.map(({row}) => row);
    keepingPlace(byId('functions'), () => {
      const shown = this.body.childElementCount, {activeElement} = document;
      const key = this.body.contains(activeElement) && activeElement &&
          activeElement.getAttribute('data-key');
      const focused =
          this.rows.slice(0, MOST_ROWS_FOR_FOCUS).findIndex((row) => String(row.name) === key);
      this.showHeadings(sorted, sign, way);
      this.body.replaceChildren();
      this.addRows(Math.max(shown, ROWS_AT_ONCE, focused + 1));
    });
  }

  /** @type {(sorted: Column, sign: number, way: number) => void} */
  showHeadings(sorted, sign, way) {
    const headings = byId('columns');
    headings.replaceChildren();
    for (const column of this.columns) {
      const button = element('button', '', column.title);
      button.dataset.key = column.key;
      button.addEventListener(
          'click', () => this.sortBy((column === sorted && sign > 0 ? '-' : '') + column.key));
      const heading = headings.appendChild(element('th', column.style || '', button));
      if (column === sorted)
        heading.setAttribute('aria-sort', way > 0 ? 'ascending' : 'descending');
    }
  }

  addRows(count = ROWS_AT_ONCE) {
    const first = this.body.childElementCount;
    for (const row of this.rows.slice(first, first + count))
      this.body.append(pickableRow(
          String(row.name), this.columns.map((column) => cellOf(column, row)),
          () => this.pick(row.name)));
    const left = this.rows.length - this.body.childElementCount;
    byId('more').hidden = left === 0;
    byId('more').textContent = `${left} more`;
    this.select(this.selected);
  }

  /** @param {number} name */
  select(name) {
    this.selected = name;
    const shown = Array.from(this.body.querySelectorAll('tr'));
    const place = shown.findIndex((_, index) => this.rows[index].name === name);
    shown.forEach((row, index) => {
      row.setAttribute('aria-selected', String(index === place));
      row.tabIndex = index === Math.max(place, 0) ? 0 : -1;
    });
  }
}
