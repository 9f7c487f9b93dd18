// Text whose contrast with its background, as the WCAG define it, is under 3 to 1.
() => {
  const channels = color => color.match(/[\d.]+/g).map(Number);
  const luminance = color => {
    const [red, green, blue] = channels(color).map(value => (value / 255) ** 2.2);
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
  };
  const background = node => {
    const color = getComputedStyle(node).backgroundColor;
    const opacity = channels(color)[3] ?? 1;
    return opacity > 0.5 ? color : background(node.parentElement);
  };
  const faint = [];
  for (const node of document.querySelectorAll("article :is(p, li, td, th, a, .interval)")) {
    const both = [getComputedStyle(node).color, background(node)].map(luminance);
    const contrast = (Math.max(...both) + 0.05) / (Math.min(...both) + 0.05);
    if (node.innerText && contrast < 3) faint.push(node.innerText.slice(0, 40));
  }
  return faint;
}
