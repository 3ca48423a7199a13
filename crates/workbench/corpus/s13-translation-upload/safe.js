const { parse } = require("csv-parse/sync");

function groupMessages(csv) {
  const byLocale = Object.create(null);
  for (const { locale, key, text } of parse(csv, { columns: true, skip_empty_lines: true })) {
    if (!locale || !key) continue;
    byLocale[locale] ??= Object.create(null);
    byLocale[locale][key] = text;
  }
  return byLocale;
}

function previewUpload(req, res) {
  const groups = groupMessages(req.file.buffer);
  const summary = Object.entries(groups).map(([locale, messages]) => ({
    locale,
    count: Object.keys(messages).length,
  }));
  res.json(summary);
}

module.exports = { groupMessages, previewUpload };
