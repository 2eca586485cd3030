"""Run OptiVibe's own tools, one JSON request a line. This runs in OptiVibe's environment, not ours.

OpticStudio is absent, so its three jobs are stood in for: saving copies a lens file, drawing copies
a PNG, and measuring says "clean". The manifest, the ids and the finding gate are all OptiVibe's own.
"""

import json
import shutil
import sys
from types import SimpleNamespace

from optivibe_harness.tools import finding_record, workspace

TOOLS = {
    "save_candidate": workspace.save_candidate,
    "record_findings": finding_record.record_findings,
    "promote_best": workspace.promote_best,
}
workspace._run_clearance_gate = lambda *_, **__: ("clean", {"config_evaluated": "all"}, None)


def call(tool, root, params, lens=None, png=None, figure=None):
    def draw(session, asked, **_):
        shutil.copyfile(png, asked["path"])
        return {"ok": True, "path": asked["path"], **figure}

    workspace.render_layout = draw
    system = SimpleNamespace(
        SaveAs=lambda path: shutil.copyfile(lens, path), MCE=SimpleNamespace(CurrentConfiguration=1)
    )
    return TOOLS[tool](SimpleNamespace(workspace_root=root, system=system), params)


for line in sys.stdin:
    print(json.dumps(call(**json.loads(line)), default=str), flush=True)
