/** Notes which source the built extension came from, so that a test can tell when it is stale. */
import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";

const digest = createHash("sha256");
for (const name of ["index.js", "notebook.js", "package.json"]) digest.update(readFileSync(name));
writeFileSync("../../dvr_widget/labextension/source.sha256", `${digest.digest("hex")}\n`);
