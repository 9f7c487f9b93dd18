// The leaderboard's tables and plots, from rows as leaderboard.standings.js gives them.
const boardDraw = (() => {
  // The data holds thousandths, so more decimals would show only its rounding.
  const MOST_DECIMALS = 3;
  const COLUMNS = {
    rank: { title: "would rank", text: String },
    tables: { title: "tables", text: String },
    share: { title: "duels won (%)", decimals: 0 },
    loss: { title: "points lost", decimals: 1, plus: "+" },
    kept: { title: "features kept (%)", decimals: 1 },
    lead: { title: "lead over random", decimals: 1, plus: "+" },
    time: { title: "relative time", text: (value) => `${Number(value.toPrecision(2))}×` },
    stability: { title: "stability", decimals: 2 },
    unfinished: { title: "not finished", decimals: 0 },
  };

  function element(tag, attributes = {}, ...children) {
    const isDrawn = ["svg", "line", "polyline", "circle", "text"].includes(tag);
    const node = isDrawn ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    node.append(...children);
    return node;
  }

  // The tables

  function number(value, { decimals, plus = "" }) {
    const digits = Math.abs(value).toFixed(decimals);
    return (value < 0 && Number(digits) ? "−" : plus) + digits;
  }

  // With as many more decimals as it takes to show on which side of zero the value lies.
  function numberWithSide(value, column) {
    for (let decimals = column.decimals; decimals <= MOST_DECIMALS; decimals++) {
      if (Number(value.toFixed(decimals))) return number(value, { ...column, decimals });
    }
    return number(value, column);
  }

  function bar({ value, low, high }) {
    const range = element("span", { class: "range", style: `left: ${low}%; width: ${high - low}%` });
    const dot = element("span", { class: "dot", style: `left: ${value}%` });
    return element("span", { class: "bar", "aria-hidden": true }, range, dot);
  }

  // As Estimate.printed, it never rounds away an end's side of zero, nor the value's if the interval excludes zero.
  function cellContent(key, estimate = { value: NaN }) {
    const column = COLUMNS[key];
    const { value, low, high } = estimate;
    if (Number.isNaN(value)) return ["–"];
    if (column.text) return [column.text(value)];
    if (low === undefined) return [number(value, column)];
    const printValue = low > 0 || high < 0 ? numberWithSide : number;
    const ends = `[${numberWithSide(low, column)}, ${numberWithSide(high, column)}]`;
    const content = [printValue(value, column), " ", element("span", { class: "interval" }, ends)];
    return key === "share" ? [...content, bar(estimate)] : content;
  }

  function line(row, keys) {
    // Only duels give a place. A small loss may just mean that a method kept nearly all features.
    const place = row.place && row.share ? `${row.place}.\u00a0` : "";
    const mark = row.flattered ? [" ", element("span", { class: "ours" }, "ours")] : [];
    const name = element("th", { scope: "row" }, place, element("a", { href: row.address }, row.name), ...mark);
    const cells = keys.map((key) => element("td", { "data-key": key }, ...cellContent(key, row[key])));
    return element("tr", { class: row.baseline ? "baseline" : "" }, name, ...cells);
  }

  function fillTable(table, rows, firstTitle) {
    if (!rows.length) return table.replaceChildren();
    const keys = Object.keys(COLUMNS).filter((key) => rows.some((row) => row[key]));
    const titles = [firstTitle, ...keys.map((key) => COLUMNS[key].title)];
    const head = element("tr", {}, ...titles.map((title) => element("th", { scope: "col" }, title)));
    table.replaceChildren(element("thead", {}, head), element("tbody", {}, ...rows.map((row) => line(row, keys))));
  }

  // The plots

  const PLOT = { width: 340, left: 34, right: 172, names: 182, top: 26, below: 42, line: 15 };

  // `position` runs from 0 at the first tick to 1 at the last.
  function linearScale(ticks) {
    return { ticks, text: (tick) => `${tick}`.replace("-", "−"), position: (value) => (value - ticks[0]) / (ticks.at(-1) - ticks[0]) };
  }

  // Every scale holds all its values.
  function scaleFor(key, values) {
    if (key === "share" || key === "kept") return linearScale([0, 25, 50, 75, 100]);
    if (key === "stability") {
      const lowest = Math.floor(2 * Math.min(0, ...values)) / 2;
      return linearScale([...new Set([lowest, 0, 0.5, 1])]);
    }
    if (key === "time") {
      const reach = Math.ceil(Math.max(1, ...values.map((value) => Math.abs(Math.log10(value)))));
      const position = (value) => 0.5 + Math.log10(value) / (2 * reach);
      return { ticks: [10 ** -reach, 1, 10 ** reach], text: COLUMNS.time.text, position };
    }
    const worst = Math.ceil(Math.max(1, ...values));
    const best = Math.floor(Math.min(0, ...values));
    return linearScale([...new Set([worst, 0, best])]); // a smaller loss is better, so it is drawn higher
  }

  // Names keep their points' order, as near to them as they can without touching.
  function spread(heights, lowest) {
    const spaced = [];
    for (const height of heights) spaced.push(Math.max(height, (spaced.at(-1) ?? -Infinity) + PLOT.line));
    return spaced.map((height, index) => Math.min(height, lowest - PLOT.line * (spaced.length - 1 - index)));
  }

  function picture(rows, across, up) {
    const bottom = PLOT.top + Math.max(150, PLOT.line * (rows.length + 5));
    const [xScale, yScale] = [across, up].map((key) => scaleFor(key, rows.map((row) => row[key].value)));
    const x = (value) => PLOT.left + xScale.position(value) * (PLOT.right - PLOT.left);
    const y = (value) => bottom - yScale.position(value) * (bottom - PLOT.top);
    const text = (content, x, y, anchor) => element("text", { x, y, "text-anchor": anchor }, content);
    const parts = [
      text(COLUMNS[up].title, 0, 9, "start"),
      text(COLUMNS[across].title, (PLOT.left + PLOT.right) / 2, bottom + 32, "middle"),
    ];
    for (const tick of xScale.ticks) {
      parts.push(element("line", { x1: x(tick), x2: x(tick), y1: PLOT.top, y2: bottom }));
      parts.push(text(xScale.text(tick), x(tick), bottom + 14, "middle"));
    }
    for (const tick of yScale.ticks) {
      parts.push(element("line", { x1: PLOT.left, x2: PLOT.right, y1: y(tick), y2: y(tick) }));
      parts.push(text(yScale.text(tick), PLOT.left - 7, y(tick), "end"));
    }
    const heights = spread(rows.map((row) => y(row[up].value)), bottom);
    rows.forEach((row, index) => {
      const [cx, cy] = [x(row[across].value), y(row[up].value)];
      parts.push(element("polyline", { points: `${cx},${cy} ${PLOT.names - 3},${heights[index]}` }));
      parts.push(element("circle", { cx, cy, r: 3.5, class: row.flattered ? "flattered" : "" }));
      parts.push(text(row.name, PLOT.names, heights[index], "start"));
    });
    const description = `${COLUMNS[up].title} against ${COLUMNS[across].title}; the table above has the numbers`;
    const viewBox = `0 0 ${PLOT.width} ${bottom + PLOT.below}`;
    return element("svg", { viewBox, role: "img", "aria-label": description }, ...parts);
  }

  // A method may lack a measure, as a projection lacks a stability. It is then named below the plot, and not drawn.
  function plot(rows, across, up) {
    const rivals = rows.filter((row) => !row.baseline);
    const lacks = (row, key) => Number.isNaN(row[key].value);
    const drawn = rivals.filter((row) => !lacks(row, across) && !lacks(row, up));
    const notes = rivals.filter((row) => lacks(row, across)).map((row) => `${row.name} has no ${COLUMNS[across].title}, so it is not drawn.`);
    if (drawn.some((row) => row.flattered)) notes.push("A hollow dot is one of our own selectors.");
    return element("div", {}, picture(drawn, across, up), element("p", {}, notes.join(" ")));
  }

  return { element, fillTable, plot };
})();
