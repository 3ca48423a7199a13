//! Python settings on which a production file has the last word.

use incisor_project::path::{name, parent};

use crate::Sources;

/// Whether a production file beside `path` gives the setting a value of its own, whatever happens.
pub fn is_set_for_production(sources: &Sources, path: &str, setting: &str) -> bool {
    let is_production = |path: &str| path.ends_with(".py") && name(path).contains("prod");
    let mut siblings = sources.all().filter(|it| is_production(it) && parent(it) == parent(path));
    !is_production(path)
        && siblings.any(|it| sources.text(it).is_ok_and(|text| sets(text, setting)))
}

/// The setting that a line gives a value to, outside any block.
pub fn setting_on(line: &str) -> Option<&str> {
    let name = line.split_once('=')?.0.trim_end();
    (!name.is_empty() && name.chars().all(|it| it.is_ascii_uppercase() || it == '_'))
        .then_some(name)
}

/// Outside any block, or in two branches. A value that falls back on the old one keeps that alive.
fn sets(text: &str, setting: &str) -> bool {
    let is_anew = |line: &&str| {
        setting_on(line.trim_start()) == Some(setting)
            && !line.split_once('=').is_some_and(|(_, value)| {
                let code = value.split(['"', '\'']).step_by(2);
                { code }.any(|piece| piece.contains(setting))
            })
    };
    match text.lines().filter(is_anew).collect::<Vec<_>>()[..] {
        [] => false,
        [only] => only.starts_with(setting),
        _ => true,
    }
}
