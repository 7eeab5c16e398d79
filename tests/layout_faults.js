// Measures every piece of text on view. Its argument is the least size in px.
const [leastSize] = arguments, faults = [], pieces = [], root = document.documentElement;
const scope = document.querySelector("dialog[open]") ?? document.body;
if (root.scrollWidth > root.clientWidth) faults.push(`the page scrolls sideways: ${root.scrollWidth} px`);

// The part of a box that its ancestors let show. Text may scroll out of view up or down, but not sideways.
function shownPart({ left, right, top, bottom }, holder, text) {
  for (let outer = holder; outer && outer !== scope.parentElement; outer = outer.parentElement) {
    const style = getComputedStyle(outer), frame = outer.getBoundingClientRect();
    if (style.overflowX === "visible") continue;
    const isMeant = style.textOverflow === "ellipsis" || outer.matches(".scrolls");
    if (!isMeant && (left < frame.left - 1 || right > frame.right + 1)) faults.push(`cut off: ${text}`);
    [left, right] = [Math.max(left, frame.left), Math.min(right, frame.right)];
    [top, bottom] = [Math.max(top, frame.top), Math.min(bottom, frame.bottom)];
  }
  return { left, right, top, bottom };
}

const walker = document.createTreeWalker(scope, NodeFilter.SHOW_TEXT);
while (walker.nextNode()) {
  const node = walker.currentNode, holder = node.parentElement, text = node.data.trim();
  if (!text || holder.closest("style, script, title, option, .cm-announced") || !holder.checkVisibility({ visibilityProperty: true })) continue;
  const matrix = holder.getScreenCTM?.();
  const size = parseFloat(getComputedStyle(holder).fontSize) * (matrix ? Math.hypot(matrix.a, matrix.b) : 1);
  if (size < leastSize - 0.01) faults.push(`${size.toFixed(1)} px: ${text}`);
  const range = document.createRange();
  // Spaces hang past the end of a line, and a short word that takes two lines was broken.
  for (const word of node.data.matchAll(/\S+/g)) {
    range.setStart(node, word.index);
    range.setEnd(node, word.index + word[0].length);
    const boxes = [...range.getClientRects()].filter(({ width }) => width);
    if (/^[\w.%]{2,11}$/.test(word[0]) && boxes.at(-1)?.top > boxes[0]?.top + 2) faults.push(`broken: ${word[0]}`);
    for (const box of boxes) {
      const { left, right, top, bottom } = shownPart(box, holder, word[0]), slack = matrix ? 1.5 : box.height * 0.2;
      if (right > root.clientWidth + 1 || left < -1) faults.push(`off the screen: ${word[0]}`);
      pieces.push({ text: word[0], node, left: left + 0.5, right: right - 0.5, top: top + slack, bottom: bottom - slack });
    }
  }
}
for (const control of scope.querySelectorAll("button, input, select, summary")) {
  if (control.checkVisibility()) shownPart(control.getBoundingClientRect(), control.parentElement, control.outerHTML.slice(0, 60));
}

// Labels that stand side by side must differ, or a reader can't tell which is which.
for (const group of scope.querySelectorAll(".captions, .key, .ticks, .shares, .flow > div, .figures thead tr")) {
  const labels = [...group.children].filter((label) => !label.matches(".shares > div")).map((label) => label.textContent.trim());
  labels.forEach((label, at) => label && labels.indexOf(label) < at && faults.push(`twice: ${label}`));
}

const visible = pieces.filter(({ left, right, top, bottom }) => left < right && top < bottom).sort((a, b) => a.top - b.top);
visible.forEach((one, at) => {
  for (let next = at + 1; visible[next]?.top < one.bottom; next++) {
    const other = visible[next];
    if (other.node !== one.node && other.left < one.right && one.left < other.right) faults.push(`overlap: ${one.text} and ${other.text}`);
  }
});
return [...new Set(faults)].slice(0, 20);
