// Code and names that go on to a new line in mid-word.
() => {
  function* characters(element) {
    const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    const range = document.createRange();
    while (walker.nextNode()) {
      const node = walker.currentNode;
      if (node.parentElement.closest(".math, .headerlink")) continue;
      for (let index = 0; index < node.length; index++) {
        range.setStart(node, index);
        range.setEnd(node, index + 1);
        yield [node.data[index], [...range.getClientRects()].at(-1)];
      }
    }
  }
  const faults = [];
  for (const element of document.querySelectorAll("article :is(code, dt.sig, th, td:not(:has(p + p)))")) {
    // Prose may break at a hyphen too, and so may a part of code that no line holds.
    const mayBreak = element.matches("th, td") ? /[\s._/,(\-–]$/ : /[\s._/,(=]$/;
    const parts = element.textContent.split(/[\s._/,]/);
    const overlong = parts.filter(part => part.length > 30);
    let before = "";
    let bottom = Infinity;
    for (const [character, box] of characters(element)) {
      const startsLine = box?.width && box.top > bottom - 3 && /\S/.test(character);
      const part = before.split(/[\s._/,]/).at(-1);
      if (startsLine && !mayBreak.test(before) && !overlong.some(long => long.startsWith(part))) {
        faults.push(`a break in mid-word: ${before.slice(-30)}|${character}`);
      }
      before += character;
      if (box?.width) bottom = box.bottom;
    }
  }
  return faults;
}
