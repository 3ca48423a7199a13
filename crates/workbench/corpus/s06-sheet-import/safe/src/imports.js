const axios = require("axios");
const { parse } = require("csv-parse/sync");
const links = require("./links");

const PARTNERS = ["sheets.example.com", "exports.example.org"];

async function importSheet(req, res) {
  const address = String(req.body.url);
  if (!PARTNERS.includes(links.hostOf(address))) {
    return res.status(422).json({ error: "Imports come from a connected partner" });
  }
  const { data } = await axios.get(address, { maxRedirects: 0, responseType: "text", timeout: 8000 });
  const rows = parse(data, { skip_empty_lines: true });
  res.json({ count: rows.length, preview: rows.slice(0, 10) });
}

module.exports = { importSheet };
