// Columns that name a table's rows, but move when it is scrolled to its end.
() => {
  const faults = [];
  for (const box of document.querySelectorAll("article .scrolls:has(table)")) {
    const nNaming = box.querySelectorAll(".naming").length;
    const names = [...box.querySelector("tbody tr").cells].slice(0, nNaming);
    const places = () => names.map(cell => cell.getBoundingClientRect().left);
    const before = places();
    box.scrollLeft = box.scrollWidth;
    const after = places();
    box.scrollLeft = 0;
    const moved = names.filter((_, column) => Math.abs(after[column] - before[column]) > 1);
    faults.push(...moved.map(cell => `a row's name scrolls away: ${cell.innerText}`));
  }
  return faults;
}
