//! Finds the file that a Python module's name means.

use std::collections::BTreeMap;

use super::Imported;
use super::ignored::Ignored;
use super::lookup::{Listing, aliased};
use crate::Files;
use crate::path::{ancestors, join, parent};

pub struct Resolver<'s> {
    listing: Listing<'s>,
    ignored: Ignored<'s>,
    aliases: Vec<(String, String)>,
    /// The folders that hold each top-level package, and each module directly under a `src`.
    homes: BTreeMap<&'s str, Vec<&'s str>>,
}

impl<'s> Resolver<'s> {
    pub fn new(files: &'s Files, aliases: &[(String, String)]) -> Self {
        let listing = Listing::new(files, |path| path.ends_with(".py"));
        let mut homes = BTreeMap::<_, Vec<_>>::new();
        for path in listing.all() {
            let in_source = ancestors(path).find(|it| *it == "src" || it.ends_with("/src"));
            let is_top = |package: &&str| !ancestors(package).any(|it| is_package(&listing, it));
            let around = path.strip_suffix("/__init__.py").filter(is_top).map(parent);
            for home in in_source.into_iter().chain(around) {
                let name = path[home.len()..].trim_start_matches('/').split(['/', '.']).next();
                let known = homes.entry(name.unwrap_or_default()).or_default();
                known.extend(Some(home).filter(|home| known.last() != Some(home)));
            }
        }
        Self { listing, ignored: Ignored::new(files), aliases: aliases.to_vec(), homes }
    }

    pub fn resolve(&self, from: &str, name: &str) -> Imported<'s> {
        let rest = name.trim_start_matches('.');
        let path = rest.replace('.', "/");
        if rest.len() < name.len() {
            let folder = ancestors(from).nth(name.len() - rest.len() - 1);
            return folder.map_or(Imported::Missing, |folder| self.expected(folder, &path));
        }
        if let Some(path) = aliased(&self.aliases, name, '.') {
            return self.expected("", &path);
        }
        let top = rest.split('.').next().unwrap_or(rest);
        let nearby = ancestors(from).filter(|it| it.is_empty() || !is_package(&self.listing, it));
        let roots: Vec<_> =
            nearby.chain(self.homes.get(top).into_iter().flatten().copied()).collect();
        let found: Vec<_> = roots.iter().filter_map(|root| self.inside(root, &path)).collect();
        // `import x` in x.py means another x.
        let is_module = |it: &&Imported| matches!(it, Imported::File(file) if *file != from || file.ends_with("__init__.py"));
        if let Some(module) = found.iter().find(is_module) {
            return *module;
        }
        // A folder without `__init__.py` gives way to an installed package of the same name.
        let is_own = |root: &&str| {
            let folder = join(root, top);
            is_package(&self.listing, &folder) || ancestors(from).any(|it| it == folder)
        };
        match found.first() {
            Some(folder @ Imported::Folder(_)) => *folder,
            None if roots.iter().any(|root| self.is_ignored(root, &path)) => Imported::Foreign,
            None if roots.iter().any(is_own) => Imported::Missing,
            _ => Imported::Foreign,
        }
    }

    /// A module that can only be the project's own.
    fn expected(&self, folder: &str, path: &str) -> Imported<'s> {
        self.inside(folder, path).unwrap_or_else(|| {
            if self.is_ignored(folder, path) { Imported::Foreign } else { Imported::Missing }
        })
    }

    pub fn is_ignored(&self, folder: &str, path: &str) -> bool {
        let place = join(folder, path);
        [".py", "/__init__.py"].iter().any(|end| self.ignored.covers(&format!("{place}{end}")))
    }

    /// The module at `path` under `folder`, which is that folder's own if `path` is empty.
    pub fn inside(&self, folder: &str, path: &str) -> Option<Imported<'s>> {
        let place = join(folder, path);
        let module = || self.listing.file(&format!("{place}.py")).filter(|_| !path.is_empty());
        let file = self.listing.file(&join(&place, "__init__.py")).or_else(module);
        file.map(Imported::File).or_else(|| self.listing.folder(&place).map(Imported::Folder))
    }
}

fn is_package(listing: &Listing, folder: &str) -> bool {
    listing.file(&join(folder, "__init__.py")).is_some()
}
