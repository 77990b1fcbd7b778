import { show } from "./shared.js";

show(new URL("./chart.svg", import.meta.url));
