//! The `[payloads]` table.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use incisor_lab::{Guards, Loader, Payloads};
use incisor_model::{Error, Result, tidy_path};
use incisor_report::read_cases;

use super::mutate::{seconds, shell_command};
use super::table::{Table, one_of};

const TIMEOUT: Duration = Duration::from_secs(10);
const HARNESS_START_TIMEOUT: Duration = Duration::from_secs(60);
/// A command may have to compile first.
const COMMAND_START_TIMEOUT: Duration = Duration::from_secs(300);
const SCRIPT_EXTENSIONS: [&str; 8] = ["js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx"];

pub fn read(table: Table, root: &Path) -> Result<Option<Payloads>> {
    let file = table.value("cases", |it: String| Ok(tidy_path(&it)))?;
    let harness = table.value("harness", harness)?;
    let command = table.value("command", shell_command)?;
    let loader = table.value("loader", loader)?;
    let timeout = table.value("timeout", seconds)?;
    let start_timeout = table.value("start-timeout", seconds)?;
    let removed = table.value("removed", reasons)?;
    table.finish()?;
    if file.is_none() && harness.is_none() && command.is_none() {
        return Ok(None);
    }

    let file = table.required("cases", file)?;
    let (mut guards, usual_start) = match (harness, command) {
        (Some(_), Some(_)) => {
            let error = Error::input("there is a `harness` already", "Keep one of the two.");
            return Err(table.blame("command", error));
        }
        (None, Some(line)) => (Guards::Command(line), COMMAND_START_TIMEOUT),
        (harness, None) => (table.required("harness", harness)?, HARNESS_START_TIMEOUT),
    };
    if let Guards::JavaScript { loader: wanted, .. } = &mut guards {
        *wanted = loader;
    } else if loader.is_some() {
        let message = "only a JavaScript or TypeScript harness has a `loader`";
        return Err(table.blame("loader", Error::input(message, "Remove the key.")));
    }
    Ok(Some(Payloads {
        cases: read_cases(&root.join(&file)),
        file,
        guards,
        timeout: timeout.unwrap_or(TIMEOUT),
        start_timeout: start_timeout.unwrap_or(usual_start),
        removed: removed.unwrap_or_default(),
    }))
}

/// Where an earlier config kept the cases. Today's rules for the rest of it do not matter.
pub fn cases_path(config: &[u8]) -> Option<String> {
    let top: toml::Table = incisor_model::plain_text(config.to_vec()).parse().ok()?;
    top.get("payloads")?.get("cases")?.as_str().map(tidy_path)
}

fn harness(path: String) -> Result<Guards> {
    let file = tidy_path(&path);
    let extension = file.rsplit_once('.').map(|(_, it)| it.to_lowercase()).unwrap_or_default();
    match extension.as_str() {
        "py" => Ok(Guards::Python { file }),
        it if SCRIPT_EXTENSIONS.contains(&it) => Ok(Guards::JavaScript { file, loader: None }),
        _ => Err(Error::input(
            format!("`{path}` is not a JavaScript, TypeScript or Python file"),
            "For any other language, set `command` in place of `harness`.",
        )),
    }
}

fn loader(name: String) -> Result<Loader> {
    one_of("loader", &name, &Loader::ALL.map(Loader::name)).map(|at| Loader::ALL[at])
}

fn reasons(removed: BTreeMap<String, String>) -> Result<BTreeMap<String, String>> {
    match removed.iter().find(|(_, reason)| reason.trim().is_empty()) {
        Some((id, _)) => Err(Error::input(
            format!("the reason for `{id}` is empty"),
            "Say why the case is no longer needed.",
        )),
        None => Ok(removed),
    }
}
