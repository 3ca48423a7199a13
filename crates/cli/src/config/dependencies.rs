//! The `[dependencies]` table, and the flag and variable that stand in for its `advisories`.

use std::env;
use std::path::{Path, PathBuf};

use incisor_model::{Error, Result, tidy_path};
use incisor_scan::dependencies::Settings;
use incisor_scan::http;

use super::table::Table;

const PUBLIC_API: &str = "https://api.osv.dev";
const VARIABLE: &str = "INCISOR_ADVISORIES";

pub fn read(table: Table, root: &Path) -> Result<Settings> {
    let place = |path: String| Ok(root.join(tidy_path(&path)));
    let advisories = table.list("advisories", place)?;
    let api = table.value("api", api)?.flatten();
    table.finish()?;
    Ok(Settings { advisories, api })
}

fn api(value: toml::Value) -> Result<Option<String>> {
    match value {
        toml::Value::Boolean(is_on) => Ok(is_on.then(|| PUBLIC_API.into())),
        toml::Value::String(url) if http::host(&url).is_some() => Ok(Some(url)),
        _ => Err(Error::input(
            "`api` is neither true, false nor an address",
            r#"Write api = true for the public OSV API, or api = "https://osv.example"."#,
        )),
    }
}

/// The flag outranks the variable, and the variable the config.
pub fn choose_advisories(settings: &mut Settings, flags: &[PathBuf], cwd: &Path) -> Result<()> {
    let variable = env::var_os(VARIABLE).unwrap_or_default();
    let listed: Vec<_> = env::split_paths(&variable).filter(|it| it != Path::new("")).collect();
    let given = [("--advisories", flags), (VARIABLE, &listed)];
    let mut origin = "`advisories` under [dependencies]";
    if let Some((name, paths)) = given.into_iter().find(|(_, paths)| !paths.is_empty()) {
        (origin, settings.advisories) = (name, paths.iter().map(|it| cwd.join(it)).collect());
    }
    match settings.advisories.iter().find(|path| !path.exists()) {
        Some(path) => Err(Error::input(
            format!("{}: there is no such folder or file of advisories", path.display()),
            format!("Make {origin} name an OSV export: a folder or a zip file."),
        )),
        None => Ok(()),
    }
}
