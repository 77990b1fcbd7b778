import { show } from "./shared.js";

show(new URL("./map.svg", import.meta.url));
new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
window.finished = Promise.allSettled([import("./later.js"), import("plot")]);
