const fs = require("node:fs/promises");
const path = require("node:path");
const express = require("express");

const MANUALS = path.join(__dirname, "..", "data", "manuals");
const router = express.Router();

async function listManuals(req, res) {
  res.json(await fs.readdir(MANUALS));
}

async function downloadManual(req, res) {
  const file = path.join(MANUALS, String(req.query.name));
  try {
    const contents = await fs.readFile(file);
    res.attachment(path.basename(file)).send(contents);
  } catch {
    res.sendStatus(404);
  }
}

router.get("/manuals", listManuals);
router.get("/manuals/download", downloadManual);

module.exports = router;
