// A file that changes under an open tab invites JupyterLab to write the old version back. So the
// tabs are saved first, a dialog holds the keyboard while the kernel works, and then they reload.
const SAVE_FIRST = "Save the notebook that you are mending, and then press the button again.";
const RELOAD =
  "If the notebook is open, close it without saving and open it again, or choose " +
  "File ▸ Reload Notebook from Disk. If you are asked, choose Revert, and not Overwrite.";
const TYPED_SINCE =
  "You typed in the notebook while it was being mended, so it was not reloaded. " +
  "Save it, choose Overwrite, and mend it once more.";

// The kernel knows a file by its full path, and JupyterLab by the end of that path.
const isAt = (context, path) => path.endsWith(`/${context.path}`);
const folderOf = (path) => path.slice(0, path.lastIndexOf("/") + 1);
const textOf = ({ model }) =>
  JSON.stringify(model.sharedModel.cells?.map((cell) => cell.getSource()) ?? model.toString());

function openBeside(app, path) {
  const contexts = new Set([...app.shell.widgets("main")].map((tab) => tab.context));
  const isBeside = (x) => x?.isReady && isAt(x, folderOf(path) + x.path.split("/").pop());
  return [...contexts].filter(isBeside);
}

async function reload(app, context) {
  await context.revert();
  // The view may now lie below the last cell, where the notebook would seem to be empty.
  for (const tab of app.shell.widgets("main")) {
    if (tab.context === context) tab.content.scrollToItem?.(0);
  }
}

// A line of the report is an item of a list if it begins with "- ", and has code between backticks.
function paragraph(line) {
  const code = (textContent) => Object.assign(document.createElement("code"), { textContent });
  const element = document.createElement("p");
  element.classList.toggle("item", line.startsWith("- "));
  element.append(...line.replace(/^- /, "").split("`").map((x, i) => (i % 2 ? code(x) : x)));
  return element;
}

function openDialog() {
  const dialog = document.body.appendChild(document.createElement("dialog"));
  dialog.className = "lmcourse-mend";
  dialog.setAttribute("aria-label", "Mending a notebook");
  dialog.innerHTML = `<div role="status"><p>One moment…</p></div><button hidden>Close</button>`;
  const button = dialog.querySelector("button");
  button.addEventListener("click", () => dialog.close());
  dialog.addEventListener("keydown", (event) => event.stopPropagation());
  dialog.showModal();
  return (report) => {
    dialog.firstChild.replaceChildren(...report.map(paragraph));
    dialog.addEventListener("close", () => dialog.open || dialog.remove());
    button.hidden = false;
    if (!dialog.open) dialog.showModal();
    button.focus();
  };
}

function render({ model, el }) {
  el.innerHTML = `
    <div class="lmcourse-mend">
      <label>Notebook <select></select></label>
      <button type="button" class="mend"></button>
      <button type="button" class="afresh">Start it again</button>
      <p role="status"></p>
    </div>`;
  const find = (selector) => el.querySelector(selector);
  const [menu, note, app] = [find("select"), find("p"), window.jupyterapp];
  for (const [path, line] of model.get("choices")) menu.add(new Option(line, path));
  find("label").hidden = find(".afresh").hidden = menu.length === 1;
  find(".mend").textContent = model.get("label");
  const waiting = new Map();
  model.on("change:reply", () => waiting.get(model.get("reply").ticket)?.(model.get("reply")));

  async function mend(path, afresh) {
    const open = app ? openBeside(app, path) : [];
    for (const context of open) {
      if (context.model.dirty || isAt(context, path)) await context.save();
    }
    const before = new Map(open.map((context) => [context, textOf(context)]));
    const show = openDialog();
    const { written, report } = await new Promise((resolve) => {
      const ticket = Math.random().toString();
      waiting.set(ticket, resolve);
      model.send({ path, afresh, ticket });
    });
    const advice = !app && written.length ? [RELOAD] : [];
    try {
      for (const context of open.filter((x) => written.some((file) => isAt(x, file)))) {
        if (textOf(context) !== before.get(context)) advice.push(TYPED_SINCE);
        else await reload(app, context);
      }
      // A kernel that still held the old data would give results of the old edition.
      const rerun = (x) => written.length && (isAt(x, path) || written.some((y) => isAt(x, y)));
      await Promise.allSettled(open.filter(rerun).map((x) => x.sessionContext.restartKernel()));
    } finally {
      show([...report, ...advice]);
    }
  }

  function press(afresh) {
    const line = menu.selectedOptions[0].text;
    const question = `Take your answers out of ${line}? A copy of them is kept. Press again to do so.`;
    const warning = [afresh && question, !app && SAVE_FIRST].filter(Boolean).join(" ");
    if (warning && note.textContent !== warning) return (note.textContent = warning);
    note.textContent = "";
    mend(menu.value, afresh).catch((error) => (note.textContent = `It stopped: ${error.message}`));
  }
  find(".mend").addEventListener("click", () => press(false));
  find(".afresh").addEventListener("click", () => press(true));
}
