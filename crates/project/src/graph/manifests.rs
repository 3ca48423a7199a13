//! What `package.json` and `tsconfig.json` files say about imports.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value};

use super::lookup::wildcard;
use crate::Files;
use crate::ecosystem::javascript::DEPENDENCY_LISTS;
use crate::path::{ancestors, below, join, name as name_of, parent};

const MOST_EXTENSIONS: usize = 16;

#[derive(Default)]
pub struct Manifests<'s> {
    /// Each `package.json`, by its folder.
    packages: BTreeMap<&'s str, Value>,
    /// The folders of the packages that have each name.
    named: BTreeMap<String, Vec<&'s str>>,
    /// By folder, `tsconfig.json` first.
    configs: BTreeMap<&'s str, Vec<Config>>,
}

/// Its paths are from the project's root.
#[derive(Default)]
pub struct Config {
    pub base_url: Option<String>,
    pub out_dir: Option<String>,
    pub root_dir: Option<String>,
    /// With the folder of the file that gives them.
    paths: Option<(String, Map<String, Value>)>,
}

impl<'s> Manifests<'s> {
    pub fn new(files: &'s Files) -> Self {
        let mut all = Self::default();
        for path in files.all().filter(|path| name_of(path) == "package.json") {
            let Some(package) = read(files, path) else { continue };
            if let Some(name) = package["name"].as_str() {
                all.named.entry(name.into()).or_default().push(parent(path));
            }
            all.packages.insert(parent(path), package);
        }
        for path in files.all().filter(|path| path.ends_with(".json")) {
            let name = name_of(path);
            if name.starts_with("tsconfig") || name == "jsconfig.json" {
                let mut config = Config::default();
                all.inherit(files, path, parent(path), &mut config, &mut BTreeSet::new());
                let siblings = all.configs.entry(parent(path)).or_default();
                siblings.insert(if name == "tsconfig.json" { 0 } else { siblings.len() }, config);
            }
        }
        all
    }

    /// Applies the file at `path`, after those it extends. `home` is what `${configDir}` means.
    fn inherit(
        &self,
        files: &Files,
        path: &str,
        home: &str,
        config: &mut Config,
        seen: &mut BTreeSet<String>,
    ) {
        let is_new = seen.len() < MOST_EXTENSIONS && seen.insert(path.into());
        let Some(json) = read(files, path).filter(|_| is_new) else { return };
        let folder = parent(path);
        for base in strings(&json["extends"]) {
            let (name, rest) = split_package(base);
            let place =
                self.named(name, path).map_or_else(|| join(folder, base), |it| join(it, rest));
            let choices = [place.clone(), format!("{place}.json"), join(&place, "tsconfig.json")];
            if let Some(base) = choices.iter().find(|path| files.has(path)) {
                self.inherit(files, base, home, config, seen);
            }
        }
        let options = &json["compilerOptions"];
        let place = |key: &str| {
            let path = options[key].as_str()?;
            Some(
                path.strip_prefix("${configDir}")
                    .map_or_else(|| join(folder, path), |it| join(home, it)),
            )
        };
        config.base_url = place("baseUrl").or(config.base_url.take());
        config.out_dir = place("outDir").or(config.out_dir.take());
        config.root_dir = place("rootDir").or(config.root_dir.take());
        if let Some(paths) = options["paths"].as_object() {
            config.paths = Some((folder.into(), paths.clone()));
        }
    }

    /// Each with its folder, the nearest first.
    pub fn configs<'a>(&'a self, file: &'a str) -> impl Iterator<Item = (&'a str, &'a Config)> {
        let of =
            |folder| self.configs.get(folder).into_iter().flatten().map(move |it| (folder, it));
        ancestors(file).flat_map(of)
    }

    /// Each with its folder, the nearest first.
    pub fn packages<'a>(&'a self, file: &'a str) -> impl Iterator<Item = (&'a str, &'a Value)> {
        ancestors(file).filter_map(|folder| Some((folder, self.package(folder)?)))
    }

    pub fn all_packages(&self) -> impl Iterator<Item = (&'s str, &Value)> {
        self.packages.iter().map(|(folder, package)| (*folder, package))
    }

    pub fn is_in_out_dir(&self, path: &str) -> bool {
        self.configs.iter().any(|(home, configs)| {
            let mut folders = configs.iter().filter_map(|it| it.out_dir.as_deref());
            folders.any(|it| below(path, it).is_some() && below(&join(home, "-"), it).is_none())
        })
    }

    pub fn package(&self, folder: &str) -> Option<&Value> {
        self.packages.get(folder)
    }

    /// The folder of the project's package of this name; of several, the one nearest to `file`.
    pub fn named(&self, name: &str, file: &str) -> Option<&'s str> {
        let shared =
            |folder: &&str| folder.bytes().zip(file.bytes()).take_while(|(a, b)| a == b).count();
        self.named.get(name)?.iter().rev().copied().max_by_key(shared)
    }

    /// The version that the nearest package asks for, with that package's folder.
    pub fn dependency<'a>(&'a self, name: &str, file: &'a str) -> Option<(&'a str, &'a str)> {
        self.packages(file).find_map(|(folder, package)| {
            DEPENDENCY_LISTS.iter().find_map(|list| Some((folder, package[list][name].as_str()?)))
        })
    }
}

impl Config {
    /// The pattern of `paths` that fits best, and where it leads. `home` is the config's folder.
    pub fn mapped(&self, home: &str, specifier: &str) -> Option<(&str, Vec<String>)> {
        let (folder, paths) = self.paths.as_ref()?;
        let (pattern, targets) = best_match(paths, specifier)?;
        let place = |target: String| match target.strip_prefix("${configDir}") {
            Some(rest) => join(home, rest),
            None => join(self.base_url.as_ref().unwrap_or(folder), &target),
        };
        Some((pattern, targets.into_iter().map(place).collect()))
    }
}

/// The most specific key of `exports`, `imports` or `paths` that fits, and all its targets.
pub fn best_match<'m>(map: &'m Map<String, Value>, text: &str) -> Option<(&'m str, Vec<String>)> {
    let fitting = map.iter().filter_map(|(key, value)| Some((key, value, wildcard(key, text)?)));
    let (key, value, star) = fitting.max_by_key(|(key, ..)| key.find('*').unwrap_or(usize::MAX))?;
    Some((key, strings(value).into_iter().map(|target| target.replace('*', star)).collect()))
}

/// Every string in a value, those under a `types` condition last.
pub fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::Object(map) => {
            let (types, code): (Vec<_>, Vec<_>) = map.iter().partition(|(key, _)| *key == "types");
            code.into_iter().chain(types).flat_map(|(_, value)| strings(value)).collect()
        }
        _ => Vec::new(),
    }
}

/// A package's name, and the path inside it.
pub fn split_package(specifier: &str) -> (&str, &str) {
    let end = specifier.match_indices('/').nth(usize::from(specifier.starts_with('@')));
    end.map_or((specifier, ""), |(at, _)| (&specifier[..at], &specifier[at + 1..]))
}

/// A file that cannot be read says nothing, and the imports that need it stay unresolved.
fn read(files: &Files, path: &str) -> Option<Value> {
    let mut text = files.text(path).ok()?.to_owned();
    json_strip_comments::strip(&mut text).ok()?;
    serde_json::from_str(&text).ok()
}
