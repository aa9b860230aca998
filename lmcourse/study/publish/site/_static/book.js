// The two menus, the quick checks, and the boxes that scroll.

const menuButtons = [...document.querySelectorAll("header button")];
function openMenu(chosen) {
  for (const button of menuButtons) {
    button.ariaExpanded = button === chosen;
    const menu = document.getElementById(button.getAttribute("aria-controls"));
    menu.classList.toggle("open", button === chosen);
  }
}
document.addEventListener("click", ({ target }) => {
  if (menuButtons.includes(target)) openMenu(target.ariaExpanded === "true" ? null : target);
  else if (target.closest("a") || !target.closest("nav")) openMenu(null);
});
document.addEventListener("keydown", ({ key }) => {
  if (key !== "Escape") return;
  menuButtons.find((button) => button.ariaExpanded === "true")?.focus();
  openMenu(null);
});

// A quick check's answer is set beside the reader's own, which can then no longer be changed.
const isQuickCheck = (element) => /^Quick checks?\b/.test(element.textContent.trim());
for (const prompt of [...document.querySelectorAll("article p")].filter(isQuickCheck)) {
  let fold = prompt.nextElementSibling;
  while (fold && !fold.matches("details")) fold = fold.nextElementSibling;
  if (!fold?.querySelector("summary")?.textContent.startsWith("Answer")) continue;
  const form = document.createElement("form");
  form.className = "quick-check";
  form.innerHTML =
    '<label>Your answer<textarea rows="2" required></textarea></label>' +
    "<button>Compare with the answer</button>";
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    form.querySelector("textarea").readOnly = true;
    form.querySelector("button").remove();
    fold.open = true;
    fold.querySelector("summary").focus();
  });
  fold.before(form);
}

// Whatever is wider than the page scrolls in its own box, which the keyboard must be able to reach.
const boxes = new ResizeObserver((changes) => {
  for (const { target } of changes) {
    if (target.scrollWidth > target.clientWidth) target.tabIndex = 0;
    else target.removeAttribute("tabindex");
  }
});
document.fonts.ready.then(() => {
  document.querySelectorAll("article :is(pre, table, div.math)").forEach((x) => boxes.observe(x));
});
