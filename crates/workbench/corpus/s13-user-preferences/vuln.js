const DEFAULTS = { theme: "light", editor: { tabSize: 2, wrap: true }, digest: { weekly: true } };

function isSection(value) {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function overlayChanges(target, changes) {
  for (const key of Object.keys(changes)) {
    if (isSection(changes[key]) && isSection(target[key])) {
      overlayChanges(target[key], changes[key]);
    } else {
      target[key] = changes[key];
    }
  }
  return target;
}

export async function savePreferences(req, res) {
  const { preferences } = req.app.locals;
  const current = (await preferences.load(req.user.id)) ?? structuredClone(DEFAULTS);
  const updated = overlayChanges(current, req.body);
  await preferences.save(req.user.id, updated);
  res.json(updated);
}
