// The marking page. Students' work is shown only inside frames that may run no script.

const LAYOUT = `
  <div class="bar">
    <select aria-label="Question"></select>
    <button class="back" aria-label="Previous answer">↑</button>
    <button class="forward" aria-label="Next answer">↓</button>
    <b class="place"></b>
    <span class="left"></span>
  </div>
  <p class="news"></p>
  <div class="tabs" role="tablist" aria-label="What was handed in"></div>
  <div class="panes">
    <div class="work"></div>
    <div class="side">
      <div class="items" role="group" aria-label="Rubric"></div>
      <div class="guide"></div>
    </div>
  </div>
  <div class="bar">
    <label>Mark <input name="mark" class="mark" inputmode="decimal" autocomplete="off"></label>
    <span class="points"></span>
    <textarea name="comment" rows="2" aria-label="Comment"
      placeholder="Comment for the student"></textarea>
    <div class="preview" role="group" tabindex="0" aria-label="As the student will see it"></div>
    <button class="save">Save and next</button>
  </div>
  <div class="bar">
    <label class="long">Reason <input name="reason" placeholder="which the student reads"></label>
    <label>Extra credit <input name="extra" inputmode="decimal" autocomplete="off"></label>
    <label class="long">for <input name="extra_reason"></label>
  </div>
  <p class="status" role="status"></p>
  <p class="halt" role="alert" hidden><span></span> <button>Carry on (Esc)</button></p>
  <div class="comments"></div>
  <p class="keys">Letters tick items, or type a mark. Enter: save and go on. Tab: comment or reason.
    ↑ ↓: another answer. Page Up, Page Down: scroll (with Shift: the model answer).
    Alt+1 to Alt+9: reuse a comment.</p>`;

const FIELDS = ["mark", "comment", "reason", "extra", "extra_reason"];
const LETTERS = [..."abcdefghijklmnopqrstuvwxyz"];
// Nobody reads an answer in less time, so a key that comes sooner was meant for another.
const GLANCE_MS = 300;
const PATIENCE_MS = 10000;

const element = (tag, settings) => Object.assign(document.createElement(tag), settings);
const rounded = (number) => Number(number.toFixed(6));
const signed = (number) => (number < 0 ? `−${-number}` : `+${number}`);
const numberIn = (text) =>
  /^(\d+([.,]\d+)?|[.,]\d+)$/.test(text.trim()) ? Number(text.replace(",", ".")) : NaN;

// `send` takes a request, and gives a promise of the reply: see `Desk.reply`.
function mount(el, send) {
  el.classList.add("lmcourse-marking");
  el.tabIndex = -1; // so that a click anywhere leaves the keyboard with the page
  el.innerHTML = LAYOUT;
  const find = (selector) => el.querySelector(selector);
  const boxes = Object.fromEntries(FIELDS.map((name) => [name, find(`[name=${name}]`)]));
  const { mark, comment } = boxes;
  const [question, halt] = ["select", ".halt"].map(find);

  let answers = []; // all that can be opened, question by question
  let card = null; // what is on the screen
  let ticks = [];
  let unedited = "";
  let isReady = false;
  let isTypingInMenu = false; // then the 2 of "12" is for the menu, and must not become a mark
  let fileAddress = "";
  const reusable = {}; // by question. A line keeps its number while the page is open

  const here = () => answers.findIndex((answer) => answer.ticket === card?.ticket);
  const pile = (place) => answers.filter((answer) => answer.place === place);
  const waiting = (some) => some.filter((answer) => answer.waits);
  const isEdited = () => card !== null && JSON.stringify(typed()) !== unedited;

  function typed() {
    const names = FIELDS.filter((name) => name in card);
    return { ...Object.fromEntries(names.map((name) => [name, boxes[name].value])), ticks };
  }

  function say(text, kind = "") {
    find(".status").textContent = text;
    find(".status").dataset.kind = kind;
  }

  function setReady(value) {
    isReady = value;
    el.dataset.ready = value && halt.hidden;
    for (const box of Object.values(boxes)) box.readOnly = !(value && halt.hidden);
  }

  // Half of "2.5" is another mark. So once one key is lost, none counts until Esc is pressed.
  function stop(reason) {
    halt.firstElementChild.textContent = reason;
    halt.hidden = false;
    setReady(isReady);
  }

  function toMarkBox() {
    if (isTypingInMenu) return;
    mark.focus({ preventScroll: true });
    mark.select();
  }

  function carryOn() {
    halt.hidden = true;
    setReady(isReady);
    toMarkBox();
  }

  // Moving between answers

  function nextWaiting() {
    const after = [...answers.slice(here() + 1), ...answers.slice(0, here() + 1)];
    const same = after.filter((answer) => answer.place === card?.place);
    return waiting(same)[0] ?? waiting(after)[0] ?? answers[Math.max(here(), 0)];
  }

  const step = (by) => answers[(here() + by + answers.length) % answers.length];

  async function ask(request) {
    const slow = "No answer yet. If nothing happens, run this cell again.";
    const reminder = setTimeout(() => say(slow, "error"), PATIENCE_MS);
    const reply = await send(request);
    clearTimeout(reminder);
    if (reply.error) throw Object.assign(new Error(reply.error), { isClash: reply.is_clash });
    return reply;
  }

  async function open(choose) {
    const list = await ask({});
    answers = list.answers;
    for (const [place, lines] of Object.entries(list.comments)) {
      reusable[place] = [...new Set([...(reusable[place] ?? []), ...lines])];
    }
    const typed = (textContent) => Object.assign(document.createElement("code"), { textContent });
    const parts = list.news.split("`").map((part, at) => (at % 2 ? typed(part) : part));
    find(".news").replaceChildren(...parts);
    await show((await ask({ open: (choose() ?? nextWaiting()).ticket })).card);
  }

  async function save() {
    const { ticket, version, rubric } = card;
    const number = pile(card.place).findIndex((answer) => answer.ticket === ticket) + 1;
    await ask({ save: { ticket, version, rubric, ...typed() } });
    unedited = JSON.stringify(typed());
    const nothing = card.is_test ? "the test's own mark" : "no mark";
    const given = mark.value.trim() ? `${numberIn(mark.value)} / ${card.points}` : nothing;
    const extra = typed().extra?.trim() ? `, with ${typed().extra.trim()} of extra credit,` : "";
    return `✓ Saved ${given}${extra} for answer ${number} to “${card.title}”.`;
  }

  // Show the answer as it now stands, and put back what was typed, as far as it can still apply.
  async function reopen() {
    const [old, draft] = [card, typed()];
    await open(() => answers[here()]);
    if (card.ticket !== old.ticket) return draft.comment && `Your comment was: ${draft.comment}`;
    const theirs = `It has ${card.mark || "no mark"}${card.comment && `, with “${card.comment}”`}.`;
    const isSame = card.subject === old.subject && card.rubric === old.rubric;
    const words = ["comment", "reason"].filter((name) => draft[name]).map((x) => [x, draft[x]]);
    fill(isSame ? draft : Object.fromEntries(words));
    return `${theirs} ${isSame ? "Yours is still in the boxes." : "Read it again."}`;
  }

  async function go(choose, mustSave = false) {
    question.value = card?.place;
    if (card && (!isReady || !halt.hidden)) return;
    if (mustSave && !mark.value.trim() && !isEdited()) {
      return say(`Give a mark from 0 to ${card.points}, or press ↓ to skip.`, "error");
    }
    const isSaving = mustSave || isEdited();
    let saved = "";
    setReady(false);
    say(isSaving ? "Saving…" : "Loading…");
    try {
      if (isSaving) say((saved = await save()), "saved");
      await open(choose);
      say(saved, "saved");
    } catch (error) {
      const isUnsaved = isSaving && !saved;
      const more = isUnsaved && error.isClash ? await reopen().catch((x) => x.message) : "";
      say([isUnsaved ? "Not saved." : saved, error.message, more].join(" ").trim(), "error");
      // Whatever is typed next may be meant for the answer that did not come.
      if (card) stop("Nothing more is saved until you have read this.");
    }
    setReady(card !== null);
  }

  // The mark, the items and the comment

  function sum() {
    const total = ticks.reduce((total, at) => total + card.items[at].points, 0);
    return rounded(Math.min(Math.max(total, 0), card.points));
  }

  function showTicks() {
    const items = [...find(".items").children];
    items.forEach((item, at) => item.setAttribute("aria-checked", ticks.includes(at)));
    const beyond = ticks.length ? rounded(numberIn(mark.value) - sum()) : 0;
    const adjusted = beyond ? ` (items ${sum()}, adjusted by ${signed(beyond)})` : "";
    find(".points").textContent = `/ ${card.points}${adjusted}`;
  }

  function tick(at) {
    if (mark.readOnly || !card.items[at]) return;
    const others = ticks.filter((x) => x !== at);
    ticks = ticks.includes(at) ? others : [...ticks, at].sort((a, b) => a - b);
    mark.value = sum();
    showTicks();
    find(".items").children[at].scrollIntoView({ block: "nearest" });
    toMarkBox();
  }

  async function preview() {
    const text = comment.value;
    const { html } = text.trim() ? await send({ preview: text }) : {};
    if (text === comment.value) find(".preview").innerHTML = html ?? ""; // it comes sanitised
  }

  function fill(values) {
    for (const name of FIELDS.filter((name) => name in values)) boxes[name].value = values[name];
    ticks = values.ticks ?? ticks;
    showTicks();
    preview();
  }

  function reuse(line) {
    if (line === undefined || comment.readOnly || card.is_test) return;
    const lines = comment.value.split("\n").filter(Boolean);
    const edited = lines.includes(line) ? lines.filter((x) => x !== line) : [...lines, line];
    fill({ comment: edited.join("\n") });
    toMarkBox();
  }

  // Showing a card

  async function showPane(name, title, page) {
    const frame = element("iframe", { title, tabIndex: -1 });
    frame.setAttribute("sandbox", "allow-same-origin"); // lets us scroll it; scripts stay off
    // A link within the page would otherwise lead to the page around it.
    frame.srcdoc = page.replaceAll('<a href="#', '<a href="about:srcdoc#');
    const loaded = new Promise((resolve) => frame.addEventListener("load", resolve));
    find(name).replaceChildren(frame);
    await loaded;
    frame.contentDocument.addEventListener("keydown", press); // a click takes the keyboard there
  }

  // A PDF opens in the browser's own viewer, as in JupyterLab. Any other kind can only be saved.
  function showFile({ title, page, content, kind }) {
    if (page) return showPane(".work", title, page);
    const isPdf = kind === "application/pdf";
    const bytes = Uint8Array.from(atob(content), (letter) => letter.charCodeAt(0));
    URL.revokeObjectURL(fileAddress);
    const type = isPdf ? kind : "application/octet-stream";
    fileAddress = URL.createObjectURL(new Blob([bytes], { type }));
    // The viewer keeps the keys that it gets, so take the keyboard back when the pointer leaves.
    const src = `${fileAddress}#view=FitH&navpanes=0`;
    const onpointerleave = ({ target }) => document.activeElement === target && toMarkBox();
    const viewer = { title, tabIndex: -1, src, onpointerleave };
    const link = { href: fileAddress, download: title, textContent: `Save ${title} to read it` };
    find(".work").replaceChildren(isPdf ? element("iframe", viewer) : element("a", link));
  }

  // The work of someone who left the answer blank is most likely in their file.
  function showWork({ work, files, is_blank }) {
    const views = [{ title: "Notebook", page: work }, ...files];
    const choose = (chosen) => {
      tabs.forEach((tab, i) => tab.setAttribute("aria-selected", i === chosen));
      toMarkBox();
      return showFile(views[chosen]);
    };
    const tabs = views.map(({ title }, i) =>
      element("button", { role: "tab", textContent: title, onclick: () => choose(i) }),
    );
    find(".tabs").replaceChildren(...(files.length ? tabs : []));
    return choose(is_blank && files.length ? 1 : 0);
  }

  function showLists() {
    const firsts = answers.filter((answer, at) => answer.place !== answers[at - 1]?.place);
    const options = firsts.map(({ title, place }) => {
      const left = waiting(pile(place)).length;
      return new Option(left ? `${title}: ${left} left` : title, place);
    });
    question.replaceChildren(...options);
    question.value = card.place;
    const [own, left] = [pile(card.place), waiting(answers).length];
    const number = `Answer ${own.indexOf(answers[here()]) + 1} of ${own.length}: `;
    find(".place").textContent = (own.length > 1 ? number : "") + card.state;
    find(".left").textContent = left ? `${left} left in all` : "All marked";
    const items = card.items.map(({ html, points }, at) => {
      const innerHTML = `<kbd>${LETTERS[at] ?? ""}</kbd><b>${signed(points)}</b><div>${html}</div>`;
      return element("button", { role: "checkbox", innerHTML, onclick: () => tick(at) });
    });
    find(".items").replaceChildren(...items);
    const lines = (reusable[card.place] ?? []).map((line, i) => {
      const textContent = i < 9 ? `${i + 1}. ${line}` : line;
      return element("button", { textContent, title: line, onclick: () => reuse(line) });
    });
    find(".comments").replaceChildren(...lines);
  }

  async function show(next) {
    const loading = [showWork(next)];
    if (next.guide !== card?.guide) loading.push(showPane(".guide", "Model answer", next.guide));
    card = next;
    for (const name of FIELDS.slice(2)) boxes[name].parentElement.hidden = !(name in card);
    comment.hidden = card.is_test; // nbgrader has no place for a comment on a test
    showLists();
    fill(card);
    unedited = JSON.stringify(typed());
    toMarkBox();
    await Promise.all(loading);
    await new Promise((resolve) => setTimeout(resolve, GLANCE_MS));
  }

  // The keyboard

  function scroll(pane, by) {
    const view = find(`${pane} iframe[sandbox]`)?.contentWindow;
    view?.scrollBy(0, by * view.innerHeight);
  }

  function press(event) {
    event.stopPropagation();
    const { key, target } = event;
    isTypingInMenu = question.contains(target) && key !== "Escape";
    if (key === "Escape") return carryOn();
    if (isTypingInMenu) return;
    const isControl = ["BUTTON", "SUMMARY", "A"].includes(target.tagName);
    if (event.isComposing || event.ctrlKey || event.metaKey) return;
    if (isControl && !/^[\w.,]$/.test(key)) return;
    const isTyping = key.length === 1 || key === "Backspace";
    if (mark.readOnly) {
      if (isTyping) event.preventDefault();
      if (isTyping && halt.hidden) stop("You typed before the next answer was up. It was ignored.");
      return;
    }
    const digit = event.altKey && /^Digit([1-9])$/.exec(event.code);
    // A comment that is typed in the mark box by mistake must be refused, and not tick items.
    const item = /^[\d.,]*$/.test(mark.value) ? LETTERS.indexOf(key.toLowerCase()) : -1;
    if (key === "Enter" && !(event.shiftKey && target === comment)) {
      if (!event.repeat) go(nextWaiting, true);
    } else if (target !== mark && Object.values(boxes).includes(target)) {
      return;
    } else if (key === "ArrowUp" || key === "ArrowDown") {
      go(() => step(key === "ArrowUp" ? -1 : 1));
    } else if (key === "PageUp" || key === "PageDown") {
      scroll(event.shiftKey ? ".guide" : ".work", key === "PageUp" ? -0.8 : 0.8);
    } else if (digit) {
      reuse(reusable[card.place]?.[digit[1] - 1]);
    } else if (target === mark && key === "Tab" && !event.shiftKey && comment.hidden) {
      boxes.reason.focus();
    } else if (card.items[item]) {
      if (!event.repeat) tick(item);
    } else if (target !== mark && (key === "Tab" || (isTyping && key !== " "))) {
      toMarkBox();
      if (key !== "Tab") fill({ mark: key === "Backspace" ? "" : key });
    } else {
      return;
    }
    event.preventDefault();
  }

  el.addEventListener("keydown", press);
  question.onblur = question.onpointerdown = () => (isTypingInMenu = false);
  mark.oninput = showTicks;
  comment.oninput = preview;
  question.onchange = ({ target: { value } }) =>
    go(() => waiting(pile(value))[0] ?? pile(value)[0]);
  find(".back").onclick = () => go(() => step(-1));
  find(".forward").onclick = () => go(() => step(1));
  find(".save").onclick = () => card && go(nextWaiting, true);
  find(".halt button").onclick = carryOn;
  const shown = go(nextWaiting);
  return { shown, isEdited, keep: () => isEdited() && go(() => answers[here()]) };
}

function render({ model, el }) {
  el.dataset.lmSuppressShortcuts = "true"; // or JupyterLab would take Enter, Esc and the arrows
  const pending = new Map(); // a reply that is not here is for another view of this page
  const hear = (reply) => {
    pending.get(reply.id)?.(reply);
    pending.delete(reply.id);
  };
  const send = (request) =>
    new Promise((resolve) => {
      const id = `${Date.now()}-${Math.random()}`;
      pending.set(id, resolve);
      model.send({ ...request, id });
    });
  model.on("msg:custom", hear);
  mount(el, send).shown.then(() => el.scrollIntoView({ block: "start" }));
  return () => model.off("msg:custom", hear);
}

export default { render };
