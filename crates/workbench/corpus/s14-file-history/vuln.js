const childProcess = require("node:child_process");
const { promisify } = require("node:util");

const run = promisify(childProcess.exec);

function toEntry(line) {
  const [commit, seconds, ...subject] = line.split("\t");
  return { commit, at: new Date(seconds * 1000), subject: subject.join("\t") };
}

async function fileHistory(req, res) {
  const page = String(req.query.page ?? "Home.md");
  const options = { cwd: req.app.locals.wikiRoot, timeout: 5000 };
  try {
    const { stdout } = await run(`git log -n 30 --format=%h%x09%at%x09%s -- "${page}"`, options);
    res.json(stdout.split("\n").filter(Boolean).map(toEntry));
  } catch {
    res.sendStatus(404);
  }
}

module.exports = { fileHistory };
