// Figures, tables and formulas of which a part cannot be seen.
// A figure's legend is part of its picture, so a picture that is wholly on the screen hides none.
() => {
  const faults = [];
  for (const image of document.querySelectorAll("figure.result img")) {
    const box = image.getBoundingClientRect();
    let clipped = box.left < -1 || box.right > innerWidth + 1;
    for (let node = image.parentElement; node.tagName != "ARTICLE"; node = node.parentElement) {
      const outer = node.getBoundingClientRect();
      clipped ||= getComputedStyle(node).overflow != "visible" &&
        (box.right > outer.right + 1 || box.bottom > outer.bottom + 1);
    }
    if (clipped) faults.push(`a clipped figure: ${image.alt}`);
    // At this scale the theme's 10-point text is 8 pixels high.
    if (box.width < 0.52 * image.getAttribute("width")) faults.push(`a figure too small to read: ${image.alt}`);
  }
  for (const table of document.querySelectorAll("article table.table")) {
    const box = table.parentElement;
    const cues = [box.previousElementSibling, box.nextElementSibling];
    const hasCue = cues.some(node => node?.matches(".scroll-cue") && node.offsetHeight);
    if (table.getBoundingClientRect().right > innerWidth && !hasCue) {
      faults.push(`a table cut off with no cue: ${table.innerText.slice(0, 40)}`);
    }
  }
  for (const formula of document.querySelectorAll("article .math")) {
    const cue = formula.nextElementSibling;
    const hasCue = cue?.matches(".scroll-cue") && cue.offsetHeight;
    const width = formula.querySelector("mjx-math").getBoundingClientRect().width;
    if (width > formula.clientWidth + 1 && !hasCue) {
      faults.push(`a formula cut off with no cue: ${formula.textContent.slice(0, 40)}`);
    }
  }
  return faults;
}
