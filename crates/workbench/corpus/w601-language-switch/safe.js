const LANGUAGES = ["en", "fr", "de"];

function chooseLanguage(req, res) {
  const language = LANGUAGES.find((known) => known === req.query.language) ?? "en";
  const back = String(req.query.back ?? "/");
  res.cookie("language", language, { httpOnly: true, secure: true });
  res.redirect(/^\/[a-z][\w/-]*$/.test(back) ? back : "/");
}

module.exports = { chooseLanguage };
