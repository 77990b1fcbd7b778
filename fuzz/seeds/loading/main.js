import { a } from "lib/a.js";
import sheet from "./style.txt" with { type: "css" };
new Worker("worker.js");
new SharedWorker(new URL("./main.js", import.meta.url), { type: "module" });
navigator.serviceWorker.register("../sw.js");
importScripts("a.js", "data:text/javascript,importScripts('b.js')");
