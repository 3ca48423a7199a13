//! The `[scan]` table.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use incisor_model::Globs;
use incisor_model::{Band, Error, Result, Severity, tidy_path};
use incisor_scan::Settings;
use incisor_scan::client::Client;

use super::keys;
use super::table::Table;

pub struct Scan {
    pub settings: Settings,
    /// The baseline file, from the root, if the config names one.
    pub baseline: Option<String>,
    /// Whether the config makes the scan a gate of `incisor check`.
    pub is_gate: bool,
}

pub fn read(top: &Table, root: &Path, named: &incisor_syntax::Options) -> Result<Scan> {
    let is_gate = top.has("scan") || top.has("dependencies") || top.has("mediation");
    let table = top.table("scan")?;
    let path = |path: String| Ok(tidy_path(&path));
    let glob = |glob: String| Globs::check(glob);
    let aliases = |all: BTreeMap<String, String>| Ok(all.into_iter().collect());
    let settings = Settings {
        project: Some(root.to_owned()),
        include: table.list("include", glob)?,
        exclude: table.list("exclude", glob)?,
        folder: table.value("detectors", path)?,
        categories: table.list("categories", path)?,
        client: Arc::new(Client::new(super::model::read(top.table("model")?)?, root)),
        disabled: table.list("disable", Ok)?,
        bands: table.list("bands", |it: toml::Value| {
            band(&it.as_str().map_or_else(|| it.to_string(), str::to_owned))
        })?,
        fail_on: table.value("fail-on", |it: String| severity(&it))?,
        aliases: table.value("alias", aliases)?.unwrap_or_default(),
        rolls: table.value("rolls", rolls)?,
        depth: table.value("depth", Ok)?,
        dependencies: super::dependencies::read(top.table("dependencies")?, root)?,
        mediation: super::mediation::read(top.tables("mediation")?, !named.guards.is_empty())?,
        guards: named.guards.clone(),
        sanitisers: named.sanitisers.clone(),
        ..Settings::default()
    };
    let baseline = table.value("baseline", path)?;
    table.finish()?;
    Ok(Scan { settings, baseline, is_gate })
}

pub fn band(name: &str) -> Result<Band> {
    Band::parse(name).ok_or_else(|| unknown("band", name, &Band::ALL.map(Band::name)))
}

pub fn severity(name: &str) -> Result<Severity> {
    // To SARIF `none` is the lowest level, but nobody who writes it here means to fail on all.
    (Severity::parse(name).filter(|_| !name.eq_ignore_ascii_case("none")))
        .ok_or_else(|| unknown("severity", name, &Severity::ALL.map(Severity::name)))
}

fn rolls(count: u32) -> Result<u32> {
    if keys::ROLLS.contains(&f64::from(count)) {
        return Ok(count);
    }
    let remedy = format!("Give from {} to {} rolls.", keys::ROLLS.start(), keys::ROLLS.end());
    Err(Error::input(format!("{count} is out of range"), remedy))
}

fn unknown(what: &str, name: &str, names: &[&str]) -> Error {
    Error::input(
        format!("unknown {what} `{name}`"),
        format!("The choices are: {}.", names.join(", ")),
    )
}
