// The leaderboard's numbers: the summaries of League, on any of the tables in extensions/benchmark/results/board_data.py.
const boardStandings = (() => {
  const ALL = "";
  const sum = (values) => values.reduce((total, value) => total + value, 0);
  const mean = (values) => sum(values) / values.length;
  const sorted = (values) => Float64Array.from(values).sort();

  function withInterval(value, ordered, trim) {
    return trim === null ? { value } : { value, low: ordered[trim], high: ordered.at(-1 - trim) };
  }

  function bootstrapMean(values, recipe) {
    const count = values.length;
    let state = recipe.seed;
    const draw = () => {
      state = (state * recipe.multiplier) % recipe.modulus;
      return values[state % count];
    };
    const resamples = Array.from({ length: recipe.resamples }, () => mean(values.map(draw)));
    return withInterval(mean(values), sorted(resamples), recipe.bootstrap_trims[count]);
  }

  function median(values, recipe) {
    if (values.some(Number.isNaN)) return { value: NaN };
    const ordered = sorted(values);
    const middle = (values.length - 1) / 2;
    const value = (ordered[Math.floor(middle)] + ordered[Math.ceil(middle)]) / 2;
    return withInterval(value, ordered, recipe.median_trims[values.length]);
  }

  // A list of tables for each family, in the order in which League resamples them.
  function familiesOf(tables) {
    const names = [...new Set(tables.map((table) => table.family))].sort();
    return names.map((name) => tables.filter((table) => table.family === name));
  }

  // As in pandas, a mean skips what is missing.
  const knownMean = (values) => mean(values.filter(Number.isFinite));

  // In the next two, `byFamily` takes a function from a table to some of its lists of measures.
  function fixedSizeSummary(byFamily, method, { size = ALL, judge = ALL }, recipe) {
    const pick = (byKey, key) => (key === ALL ? Object.values(byKey) : [byKey[key]]);
    const halfWins = byFamily((table) => [table.halfWins[size][judge]], 1);
    const leads = byFamily((table) => pick(table.leads, size).flatMap((byJudge) => pick(byJudge, judge)));
    return {
      share: bootstrapMean(halfWins.map((count) => (50 * count) / method.opponents), recipe),
      lead: method.random ? { value: NaN } : median(leads, recipe),
      meanLead: mean(leads),
      stability: { value: knownMean(byFamily((table) => pick(table.stabilities, size))) },
    };
  }

  function ownSizeSummary(byFamily, method, choices, recipe) {
    const values = (measure) => byFamily((table) => [table[measure]]);
    return {
      loss: median(values("losses"), recipe),
      lead: median(values("leads"), recipe),
      kept: median(values("kept"), recipe),
      stability: { value: knownMean(values("stabilities")) },
    };
  }

  // Higher is better. It is rounded, so that equal shares stay equal in whatever order they were summed.
  const merit = (row) => Number((row.share ? row.share.value : -row.loss.value).toFixed(9));

  // A row for each method. With intervals the strongest comes first, and each but the baselines has a `place`.
  // Without them any order may be chance, so the rows follow the alphabet.
  function standings({ recipe, scale }, { task, league, tables, choices }) {
    const families = familiesOf(tables);
    const summary = task.ownSize ? ownSizeSummary : fixedSizeSummary;
    const field = league.methods.filter((method) => !method.baseline).length;
    const rows = league.methods.map((method, position) => {
      const byFamily = (listsOf, divisor = scale) => {
        const onTable = (table) => knownMean(listsOf(table).map((list) => list[position])) / divisor;
        return families.map((family) => knownMean(family.map(onTable)));
      };
      const opponents = method.baseline ? field : field - 1;
      return {
        ...method,
        ...summary(byFamily, { ...method, opponents }, choices, recipe),
        time: { value: Math.exp(median(byFamily((table) => [table.logTimes]), recipe).value) },
        unfinished: { value: sum(tables.map((table) => table.unfinished[position])) },
      };
    });
    if (families.length < recipe.min_families) {
      return rows.sort((first, second) => first.baseline - second.baseline || first.name.localeCompare(second.name, "en"));
    }
    const rivals = rows.filter((row) => !row.baseline);
    for (const row of rivals) row.place = 1 + rivals.filter((rival) => merit(rival) > merit(row)).length;
    return rows.sort((first, second) => merit(second) - merit(first) || second.meanLead - first.meanLead || 0);
  }

  return { familiesOf, standings };
})();
