/** Finding or writing the notebook for a lens, and running its one review cell. */
/** @import {JupyterFrontEnd} from "@jupyterlab/application" */
import { PathExt } from "@jupyterlab/coreutils";
import { NotebookActions, NotebookPanel } from "@jupyterlab/notebook";

// dvr_widget/launch.py writes the same cell. Nothing but a quoted path can stand in the call.
const REVIEW_CELL = /^import dvr_widget as dvr\n\ndvr\.show\("(?:[^"\\\r\n]|\\.)*"\)$/;

/**
 * @param {JupyterFrontEnd} app
 * @param {string} path
 */
async function open(app, path) {
  const panel = await app.commands.execute("docmanager:open", { path, factory: "Notebook" });
  if (!(panel instanceof NotebookPanel)) throw new Error(`${path} did not open as a notebook.`);
  await panel.context.ready;
  await panel.sessionContext.ready;
  return panel;
}

/**
 * @param {NotebookPanel} panel
 * @param {(source: string) => boolean} matches
 */
function find(panel, matches) {
  return panel.content.widgets.findIndex(({ model }) => matches(model.sharedModel.getSource()));
}

/**
 * The designer may have added cells of their own, which are never run for them.
 *
 * @param {NotebookPanel} panel
 * @param {number} index
 */
async function runOnly(panel, index) {
  panel.content.deselectAll();
  panel.content.activeCellIndex = index;
  await NotebookActions.run(panel.content, panel.sessionContext);
}

/**
 * @param {JupyterFrontEnd} app
 * @param {string} folder
 * @param {string} name The lens's file name, which names the notebook.
 * @param {string} lens The lens, as a Python expression.
 */
export async function review(app, folder, name, lens) {
  const { contents, kernelspecs } = app.serviceManager;
  const path = PathExt.join(folder, `${name.replace(/\.zmx$/i, "")}-review.ipynb`);
  const source = `import dvr_widget as dvr\n\ndvr.show(${lens})`;
  /** @type {{content: {path: string}[]}} */
  const { content: files } = await contents.get(folder);
  // On Windows a name that differs only in case is the same file, which must not be written over.
  const there = files.find((file) => file.path.normalize().toLowerCase() === path.normalize().toLowerCase());
  if (!there) {
    await kernelspecs.ready;
    const kernel = kernelspecs.specs?.kernelspecs.python3 ? "python3" : kernelspecs.specs?.default;
    const metadata = { kernelspec: { name: kernel, display_name: kernel } };
    const cell = {
      id: "review",
      cell_type: "code",
      source,
      metadata: {},
      outputs: [],
      execution_count: null,
    };
    const content = { cells: [cell], metadata, nbformat: 4, nbformat_minor: 5 };
    await contents.save(path, { type: "notebook", format: "json", content });
  }
  const panel = await open(app, there?.path ?? path);
  if (find(panel, (text) => text === source) < 0)
    panel.context.model.sharedModel.addCell({ cell_type: "code", source });
  await runOnly(
    panel,
    find(panel, (text) => text === source),
  );
}

/**
 * @param {JupyterFrontEnd} app
 * @param {string} path A notebook that `python run.py LENS.zmx` wrote.
 */
export async function start(app, path) {
  const panel = await open(app, path);
  const index = find(panel, (text) => REVIEW_CELL.test(text));
  if (index >= 0) await runOnly(panel, index);
}
