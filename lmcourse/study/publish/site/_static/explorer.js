// Gives each widget its controls, and shows the frame that was drawn for their values.
// A setting is a list that holds, for each control, a place among that control's values.

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function least(items, measure) {
  return items.reduce((best, item) => (measure(item) < measure(best) ? item : best));
}

function bringToLife(box) {
  const { folder, perFile, controls, drawn, opening, resets, draggable } = JSON.parse(box.dataset.plan);
  const picture = box.querySelector("img");
  const readout = box.querySelector(".readout");
  const note = element("p", { className: "note", role: "status" });
  const packs = new Map();
  let shown = drawn[opening]; // what the picture shows
  let current = shown; // what the controls show
  let beforeDrag = shown;

  function load(number) {
    if (!packs.has(number)) {
      const script = element("script", { src: `${folder}/${number}.js` });
      const loading = new Promise((resolve, reject) => {
        script.onload = () => resolve(script.frames);
        script.onerror = () => reject(packs.delete(number));
      });
      packs.set(number, loading.finally(() => script.remove()));
      document.head.append(script);
    }
    return packs.get(number);
  }

  async function show(setting, message = "") {
    current = setting;
    inputs.forEach((input, i) => input.show(setting[i]));
    note.textContent = message;
    box.ariaBusy = true;
    try {
      const place = drawn.indexOf(setting);
      const [text, png] = (await load(Math.floor(place / perFile)))[place % perFile];
      const frame = `data:image/png;base64,${png}`;
      const background = `${folder}/background.png`;
      await Promise.all([frame, background].map((src) => element("img", { src }).decode()));
      if (current !== setting) return;
      picture.style.backgroundImage = `url("${background}")`;
      picture.src = frame;
      readout.textContent = text;
      shown = setting;
    } catch {
      if (current !== setting) return;
      current = beforeDrag = shown;
      inputs.forEach((input, i) => input.show(shown[i]));
      note.textContent = "That picture could not be loaded. Check your connection, and try again.";
    }
    box.ariaBusy = false;
  }

  // The drawn settings that differ from this one in control i alone.
  const along = (setting, i) => drawn.filter((x) => x.every((at, j) => j === i || at === setting[j]));

  // Move control i. If that was not drawn with the others as they are, the fewest of them give way.
  function move(i, place, from = current, message = "") {
    const wanted = from.map((at, j) => (j === i ? place : resets[i].includes(j) ? drawn[opening][j] : at));
    const distance = (x) =>
      x.reduce((sum, at, j) => sum + (at !== wanted[j]) + Math.abs(at - wanted[j]) / controls[j].values.length, 0);
    const setting = least(drawn.filter((x) => x[i] === place), distance);
    const changes = controls.flatMap(({ kind, label, values }, j) => {
      if (setting[j] === wanted[j]) return [];
      if (kind === "button") return `“${label}” is at press ${values[setting[j]]}`;
      return kind === "switch" ? `“${label}” is ${setting[j] ? "on" : "off"}` : `${label} is ${values[setting[j]]}`;
    });
    show(setting, changes.length ? `The book has this picture only when ${changes.join(" and ")}.` : message);
  }

  function slider(i, { label, values }) {
    const input = element("input", { type: "range", max: values.length - 1 });
    const value = element("span", { className: "value", ariaHidden: true });
    const places = (setting) => along(setting, i).map((x) => x[i]);
    input.oninput = () => {
      const [wanted, line] = [input.valueAsNumber, places(beforeDrag)];
      const isOnLine = line[0] <= wanted && wanted <= line.at(-1);
      move(i, isOnLine ? least(line, (at) => Math.abs(at - wanted)) : wanted, beforeDrag);
    };
    // An arrow goes to the next value that was drawn, where snapping would bring it back.
    input.onkeydown = (event) => {
      const step = { ArrowRight: 1, ArrowUp: 1, ArrowLeft: -1, ArrowDown: -1 }[event.key];
      beforeDrag = current;
      if (!step || event.altKey || event.metaKey) return;
      event.preventDefault();
      const line = places(current);
      const next = line[line.indexOf(current[i]) + step] ?? current[i] + step;
      if (next in values) move(i, next);
    };
    input.onpointerdown = input.onfocus = input.onchange = () => (beforeDrag = current);
    const show = (place) => {
      input.value = place;
      input.ariaValueText = value.textContent = values[place];
    };
    return { row: element("label", {}, element("span", {}, label), input, value), show };
  }

  function menu(i, { label, values }) {
    const input = element("select", {}, ...values.map((value) => element("option", {}, value)));
    input.onchange = () => move(i, input.selectedIndex);
    const row = element("label", {}, element("span", {}, label), input);
    return { row, show: (place) => (input.selectedIndex = place) };
  }

  function tickBox(i, { label }) {
    const input = element("input", { type: "checkbox" });
    input.onchange = () => move(i, Number(input.checked));
    const row = element("label", { className: "switch" }, input, label);
    return { row, show: (place) => (input.checked = place === 1) };
  }

  function button(i, { label, values }) {
    const input = element("button", {}, label);
    input.onclick = () => {
      const isLast = current[i] > 0 && along(current, i).at(-1) === current;
      if (isLast) move(i, 0, current, "The book has no more of these, so this is the first again.");
      else move(i, current[i] + 1);
    };
    const count = element("span", { className: "value" });
    const show = (place) => (count.textContent = place ? `press ${values[place]}` : "");
    return { row: element("span", {}, input, count), show };
  }

  const makers = { slider, menu, switch: tickBox, button };
  const inputs = controls.map((control, i) => makers[control.kind](i, control));
  inputs.forEach((input, i) => input.show(shown[i]));
  const again = element("button", { onclick: () => show(drawn[opening]) }, "Start again");
  const rows = inputs.filter((_, i) => controls[i].values.length > 1).map(({ row }) => row);
  box.prepend(element("div", { className: "controls" }, ...rows, again));
  box.append(note);
  if (draggable) note.textContent = "In the book, use the controls where the text says to drag.";
}

document.querySelectorAll(".explorer").forEach(bringToLife);
