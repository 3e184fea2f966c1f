// The heading of a comparison: its verdict, its causes and what weakens them.
/* global AFTER, BEFORE, byId, element */
/* exported showFindings */

/**
 * @type {(findings: Findings, view: View, linkTo: (frame: Frame, side: number) => HTMLElement) =>
 *     void}
 */
function showFindings({headline, reasons, warnings, links}, view, linkTo) {
  const verdict = byId('verdict');
  verdict.hidden = headline === '';
  verdict.className = headline.split(' ')[0].toLowerCase();
  verdict.append(element('b', '', headline + '.'), ' ' + reasons.join(' '));
  const sites = links.map(({isCause, name, change, path}) => {
    const frame = view.frameAt(path);
    const link = linkTo(frame, frame.total[AFTER] > 0 ? AFTER : BEFORE);
    link.append(name);
    return element(
        'p', '', element('b', '', isCause ? 'Cause: ' : 'Faster: '), link, `: ${change}.`);
  });
  byId('notes').prepend(
      ...sites,
      ...warnings.map((text) => element('p', '', element('b', 'warning', 'Warning: '), text)));
}
