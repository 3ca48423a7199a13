//! The environments that Poetry and Pipenv keep outside a project.

use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE;
use ring::digest::{SHA256, digest};

use super::environment::{Variables, folders_in};
use super::read;

/// The one that Poetry has in use comes first, and then the newest Python.
pub(super) fn poetry(dir: &Path, variable: Variables<'_>) -> Vec<PathBuf> {
    let Some(store) = poetry_store(dir, variable) else { return Vec::new() };
    // Each is called NAME-HASH-pyVERSION.
    let mark = format!("-{}-py", poetry_hash(dir));
    let in_use = read(&store.join("envs.toml")).parse::<toml::Table>().unwrap_or_default();
    let rank = |path: &PathBuf| {
        let (name, version) = path.file_name()?.to_str()?.rsplit_once("-py")?;
        let chosen = in_use.get(name).and_then(|it| it.get("minor")?.as_str());
        Some((chosen == Some(version), version.len(), version.to_owned()))
    };
    let mut found = folders_in(&store);
    found.retain(|path| path.file_name().is_some_and(|it| it.to_string_lossy().contains(&mark)));
    found.sort_by_cached_key(|path| std::cmp::Reverse(rank(path)));
    found
}

pub(super) fn poetry_hash(dir: &Path) -> String {
    URL_SAFE.encode(digest(&SHA256, dir.as_os_str().as_encoded_bytes()))[..8].into()
}

fn poetry_store(dir: &Path, variable: Variables<'_>) -> Option<PathBuf> {
    let home = variable("HOME")?;
    let own = |xdg, usual, on_macos| {
        let base =
            if cfg!(target_os = "macos") { Some(home.join(on_macos)) } else { variable(xdg) };
        base.unwrap_or_else(|| home.join(usual)).join("pypoetry")
    };
    let config = variable("POETRY_CONFIG_DIR")
        .unwrap_or_else(|| own("XDG_CONFIG_HOME", ".config", "Library/Application Support"));
    let configs = [dir.join("poetry.toml"), config.join("config.toml")]
        .map(|file| toml::Value::Table(read(&file).parse().unwrap_or_default()));
    let setting = |name, keys: &[&str]| {
        let value =
            |config| keys.iter().try_fold(config, |it: &toml::Value, key| it.get(key))?.as_str();
        let path = variable(name).or_else(|| configs.iter().find_map(value).map(PathBuf::from))?;
        Some(path.strip_prefix("~").map_or_else(|_| path.clone(), |rest| home.join(rest)))
    };
    let cache = setting("POETRY_CACHE_DIR", &["cache-dir"])
        .unwrap_or_else(|| own("XDG_CACHE_HOME", ".cache", "Library/Caches"));
    let store = setting("POETRY_VIRTUALENVS_PATH", &["virtualenvs", "path"])
        .unwrap_or_else(|| "{cache-dir}/virtualenvs".into());
    Some(store.strip_prefix("{cache-dir}").map_or_else(|_| dir.join(&store), |it| cache.join(it)))
}

/// Pipenv and virtualenvwrapper note in each environment which project it is for.
pub(super) fn pipenv(dir: &Path, variable: Variables<'_>) -> Vec<PathBuf> {
    let Some(home) = variable("HOME") else { return Vec::new() };
    let data = variable("XDG_DATA_HOME").unwrap_or_else(|| home.join(".local/share"));
    let chosen = variable("WORKON_HOME")
        .map(|it| it.strip_prefix("~").map_or_else(|_| dir.join(&it), |rest| home.join(rest)));
    let stores: Vec<_> =
        chosen.into_iter().chain([data.join("virtualenvs"), home.join(".virtualenvs")]).collect();
    // A file in place of the folder gives a name or a path.
    let named = read(&dir.join(".venv"));
    let named = Some(named.trim()).filter(|it| !it.is_empty());
    let places = || std::iter::once(dir).chain(stores.iter().map(PathBuf::as_path));
    let is_ours = |it: &PathBuf| {
        Path::new(read(&it.join(".project")).trim()).canonicalize().is_ok_and(|it| it == dir)
    };
    let noted = stores.iter().flat_map(|store| folders_in(store)).filter(is_ours);
    named.into_iter().flat_map(|name| places().map(move |it| it.join(name))).chain(noted).collect()
}
