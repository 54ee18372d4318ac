// Works a replay page, and logs what it then shows. test_browsers.py judges the notes.
(async () => {
  const find = (selector) => document.querySelector(selector);
  const all = (selector) => [...document.querySelectorAll(selector)];
  const box = (element) => JSON.stringify(element.getBoundingClientRect());
  const cell = (selector) => find(selector) && all(".slot").map(box).indexOf(box(find(selector)));
  const press = (key, target = document.body) =>
    target.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true, cancelable: true }));
  const until = async (isTrue) => {
    while (!isTrue()) await new Promise((done) => setTimeout(done, 20));
  };
  const goTo = (hash) => new Promise((done) => {
    addEventListener("hashchange", done, { once: true });
    location.hash = hash;
  });
  const scrub = (value) =>
    Object.assign(find("#scrubber"), { value }).dispatchEvent(new Event("input"));
  const notes = { steps: [] };

  for (const step of [
    () => {}, () => find("#step").click(), () => press("ArrowRight"), () => press("ArrowLeft"),
    () => scrub(0), () => { press(" "); press(" "); }, () => goTo("#7"), () => goTo("#nonsense"),
    () => goTo("#9999"), () => press("Home"), () => all("#moves button")[4].click(),
    () => { scrub(find("#scrubber").max - 2); press(" "); return until(() => !find(".playing")); },
  ]) {
    await step();
    const marks = [".piece.last", ".piece.next", ".slot.next"].map(cell);
    notes.steps.push([location.hash, find("#status").textContent.trim(), ...marks]);
  }

  notes.buttonGetsSpace = press(" ", find("#back")) && !find(".playing");
  scrub(1);
  const chip = all("#moves button").at(-9), before = box(chip);
  chip.click();
  notes.listStays = box(chip) === before;

  const places = new Set();
  for (let move = 0; move <= find("#scrubber").max; move++) {
    scrub(move);
    places.add(["#board", "nav", "#moves"].map((selector) => box(find(selector))).join());
  }
  notes.layouts = places.size;
  scrub(1);
  const style = (selector) => getComputedStyle(find(selector));
  notes.outlines = [".piece.last", ".piece.next", ".piece:not(.last, .next)"].map(
    (selector) => style(selector).outlineStyle,
  );
  notes.forcedColours = matchMedia("(forced-colors: active)").matches;
  notes.rankPixels = parseFloat(style(".piece").fontSize);
  notes.width = document.documentElement.scrollWidth;
  console.log(`NOTES${JSON.stringify(notes)}END`);
})().catch((error) => console.log(`NOTES${JSON.stringify({ error: String(error) })}END`));
