import "./axes.mjs";

import("https://cdn.example/plot.js").catch(() => {});
