//! The part of `stryker.config.json` that bears on a published score.

use std::path::Path;

use incisor_model::Result;
use serde::Deserialize;
use serde_json::Value;

use crate::document::Document;
use incisor_model::minimatch::matches;

const NAMES: [&str; 4] =
    ["stryker.config.json", "stryker.conf.json", ".stryker.config.json", ".stryker.conf.json"];
/// The config says nothing about files that StrykerJS cannot mutate.
const ITS_FILES: &str = "**/*.{js,jsx,mjs,cjs,ts,tsx,mts,cts,vue,svelte,html}";

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct StrykerConfig {
    mutate: Vec<String>,
    thresholds: Value,
}

impl StrykerConfig {
    /// An empty one if the project has none.
    pub fn read(root: &Path) -> Result<Self> {
        let Some(path) = NAMES.iter().map(|name| root.join(name)).find(|path| path.is_file())
        else {
            return Ok(Self::default());
        };
        Document::read(&path, "a Stryker config", "Correct the JSON; `mutate` is a list of globs.")?
            .json()
    }

    pub fn break_threshold(&self) -> Option<f64> {
        self.thresholds["break"].as_f64()
    }

    /// The last pattern that matches decides.
    pub fn excludes(&self, path: &str) -> bool {
        let decide = |pattern: &String| {
            let negated = pattern.strip_prefix('!').filter(|rest| !rest.starts_with('('));
            let (glob, lines) = negated
                .unwrap_or(pattern)
                .split_once(':')
                .unwrap_or((negated.unwrap_or(pattern), ""));
            // Leaving some lines out does not leave the file out.
            let applies = (negated.is_none() || lines.is_empty())
                && matches(&incisor_model::tidy_path(glob), path);
            applies.then_some(negated.is_some())
        };
        let lists_files = self.mutate.iter().any(|pattern| !pattern.starts_with('!'));
        matches(ITS_FILES, path) && self.mutate.iter().rev().find_map(decide).unwrap_or(lists_files)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_matching_pattern_decides_for_strykers_own_languages() {
        let mutate = ["src/**/*.ts", "!src/test/**", "!src/a.ts:1-5", "./src/test/kept.ts:3-9"]
            .map(String::from)
            .into();
        let config = StrykerConfig { mutate, ..StrykerConfig::default() };
        let paths = ["src/a.ts", "src/test/b.ts", "src/test/kept.ts", "lib/c.js", "lib/d.py"];
        assert_eq!(paths.map(|path| config.excludes(path)), [false, true, false, true, false]);
    }
}
