// Runs before a page's own scripts, and tells whether one of its early timers has yet to fire.
// Later ones are not waited for, because clocks and slide shows set them without end.
(() => {
  const EARLY_MILLISECONDS = 10_000;
  const due = new Map();
  for (const kind of ["Timeout", "Interval"]) {
    const [set, clear] = [window[`set${kind}`], window[`clear${kind}`]];
    window[`set${kind}`] = (run, delay, ...rest) => {
      const [id, time] = [set(run, delay, ...rest), performance.now() + (Number(delay) || 0)];
      if (time < EARLY_MILLISECONDS) due.set(id, time);
      return id;
    };
    window[`clear${kind}`] = (id) => {
      due.delete(id);
      clear(id);
    };
  }
  const get = () => [...due.values()].some((time) => time + 100 > performance.now());
  Object.defineProperty(window, "refsealHasTimer", { get });
})();
