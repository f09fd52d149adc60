// How the site's search ranks its results. The numbers are Sphinx's defaults, but for `score`.
var Scorer = {
  // Guides come before the reference, and their headings before their text. The arguments of C and
  // C++ functions come last.
  score: ([page, title, anchor, description, score]) => {
    if (description?.includes("parameter, in")) return -1;
    return page.startsWith("reference/") ? score : score + (anchor ? 15 : 12);
  },
  objNameMatch: 11,
  objPartialMatch: 6,
  objPrio: { 0: 15, 1: 5, 2: -5 },
  objPrioDefault: 0,
  title: 15,
  partialTitle: 7,
  term: 5,
  partialTerm: 2,
};
