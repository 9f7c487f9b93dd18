// A table's caption stands above it, provenance stands last, and a stacked table's cells are named and in one column.
() => {
  const box = node => node.getBoundingClientRect();
  const isAbove = (upper, lower) => box(upper).bottom <= box(lower).top + 1;
  const faults = [];
  for (const figure of document.querySelectorAll("article figure.result")) {
    const [content, caption, provenance] = ["table, img", "figcaption > p", ".provenance"].map(
      selector => figure.querySelector(selector)
    );
    if (!content || !caption) continue;
    const text = caption.textContent.slice(0, 40);
    if (content.matches("table") && !isAbove(caption, content)) faults.push(`a caption below its table: ${text}`);
    if (provenance && !isAbove(content, provenance)) faults.push(`provenance above its figure: ${text}`);
  }
  for (const cell of document.querySelectorAll("article table.stacked td + td:not(:empty)")) {
    if (!isAbove(cell.parentElement.cells[0], cell)) faults.push(`stacked cells side by side: ${cell.innerText}`);
    if (!cell.dataset.heading) faults.push(`a stacked cell without its heading: ${cell.innerText}`);
  }
  return faults;
}
