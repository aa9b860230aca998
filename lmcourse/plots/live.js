// Shares the keys between a widget's controls and JupyterLab, which listens on the document.
if (!window.lmcourseKeys) {
  window.lmcourseKeys = true;
  const STEPS = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 };
  const isOurs = (event) =>
    event.target.closest(".lmcourse-live") && !(event.ctrlKey || event.metaKey || event.altKey);

  // On a slide, the page keys and any key that a control has no use for go to the active cell.
  const turnsSlide = ({ key, target }) =>
    key === "PageDown" ||
    key === "PageUp" ||
    (key === " " && target.matches("[role=slider]")) ||
    (key in STEPS && target.matches("button, [type=checkbox]"));
  const passToCell = (event) => {
    if (!(isOurs(event) && event.target.closest(".jp-Deck") && turnsSlide(event))) return;
    event.preventDefault();
    event.stopPropagation();
    const cell = event.target.closest(".jp-Deck").querySelector(".jp-Cell.jp-mod-active");
    cell.focus({ preventScroll: true });
    cell.dispatchEvent(new KeyboardEvent("keydown", event));
  };

  // JupyterLab would take an arrow as "next cell", and two Ds as "delete this cell".
  const keepInControl = (event) => {
    const { key, target } = event;
    if (!isOurs(event) || key === "Escape" || (key === "Enter" && event.shiftKey)) return;
    event.stopPropagation();
    // A quiz records the first choice, so an arrow only moves to an option. Space chooses it.
    if (key in STEPS && target.matches(".widget-radio-box input")) {
      event.preventDefault();
      const options = [...target.closest(".widget-radio-box").querySelectorAll("input")];
      options.at((options.indexOf(target) + STEPS[key]) % options.length).focus();
    }
  };

  // The number beside a slider must be the one in use. ipywidgets takes a typed number only on
  // Enter, and never for a slider over a list of values.
  const pressEnter = ({ target }) =>
    target.dispatchEvent(new KeyboardEvent("keydown", { keyCode: 13, bubbles: true }));
  const keepNumberTrue = (event) => {
    if (!event.target.matches(".lmcourse-controls .widget-readout")) return;
    if (event.target.closest(".lmcourse-steps")) event.preventDefault();
    else event.target.addEventListener("blur", pressEnter, { once: true });
  };

  document.body.addEventListener("beforeinput", keepNumberTrue);
  document.body.addEventListener("keydown", passToCell, { capture: true });
  document.body.addEventListener("keydown", keepInControl);
}
