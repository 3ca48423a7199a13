//! Reads `package.json`: what a package depends on, and which script runs its tests.

use std::collections::BTreeMap;
use std::path::Path;

use incisor_model::{Error, Result};
use serde::Deserialize;
use serde_json::Value;

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(crate) struct Manifest {
    pub version: String,
    package_manager: Value,
    scripts: BTreeMap<String, Value>,
    dependencies: BTreeMap<String, Value>,
    dev_dependencies: BTreeMap<String, Value>,
    jest: Option<Value>,
    mocha: Option<Value>,
}

impl Manifest {
    pub fn read(dir: &Path) -> Result<Option<Self>> {
        let path = dir.join("package.json");
        let Ok(text) = incisor_host::read_text(&path) else { return Ok(None) };
        serde_json::from_str(&text).map(Some).map_err(|error| {
            let place = format!("{}:{}:{}", path.display(), error.line(), error.column());
            Error::input(format!("{place}: {error}"), "Correct the JSON.")
        })
    }

    pub fn depends_on(&self, package: &str) -> bool {
        self.dependencies.contains_key(package) || self.dev_dependencies.contains_key(package)
    }

    /// The section that holds a runner's config.
    pub fn config_of(&self, runner: &str) -> Option<&Value> {
        match runner {
            "jest" => self.jest.as_ref(),
            "mocha" => self.mocha.as_ref(),
            _ => None,
        }
    }

    pub fn manager(&self) -> Option<String> {
        let name = self.package_manager.as_str()?.split('@').next()?;
        ["npm", "pnpm", "yarn", "bun"].contains(&name).then(|| name.into())
    }

    pub fn script(&self, name: &str) -> Option<&str> {
        self.scripts.get(name)?.as_str()
    }

    /// The name and line of `test`, or else of `test:unit`. That also wins if it alone names `runner`.
    pub fn test_script(&self, runner: Option<&str>) -> Option<(&'static str, &str)> {
        // As `npm init` writes it.
        let is_real =
            |(_, line): &(_, &str)| !line.contains("no test specified") && !line.trim().is_empty();
        let [all, unit] =
            ["test", "test:unit"].map(|name| Some((name, self.script(name)?)).filter(is_real));
        let names = |script: Option<(_, &str)>, word| script.is_some_and(|it| it.1.contains(word));
        match runner {
            Some(runner) if names(unit, runner) && !names(all, runner) && !names(all, "test:") => {
                unit
            }
            _ => all.or(unit),
        }
    }
}
