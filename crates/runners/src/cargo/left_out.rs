//! Finds the mutants in code that the build did not compile, and tells code that a feature would
//! bring in from code that cannot be built here.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use cargo_metadata::{Metadata, Package};
use incisor_protocol::{LeftOut, Target, by_file};
use incisor_syntax::rust::{Cfg, conditions, modules};

use super::units::{Unit, Units};

const UNCOMPILED: &str = "No target that `cargo test` builds compiles this file";
const REMEDY: &str = "Choose features with `-- --features NAME` or `runner-args`, or leave the code out with `exclude` or `// incisor: ignore`.";
/// Files that declare each other would make a walk endless.
const DEEPEST_MODULE: usize = 24;

/// The conditions on each way from a crate's root to a file.
type Ways = Vec<Vec<Cfg>>;

/// Why some code was not compiled.
enum Cause {
    /// Other features would meet this condition.
    Features(Cfg),
    /// No choice of features would, as with code for another platform.
    Platform(Cfg),
    /// Nothing that can be read declares its file, but a macro may, and some feature is off.
    MaybeFeatures,
    Unused,
}

/// `root` is the copy's.
pub(super) fn find(
    metadata: &Metadata,
    units: &Units,
    root: &Path,
    targets: &[Target<'_>],
) -> Vec<LeftOut> {
    let mut left_out = Vec::new();
    let mut packages = HashMap::new();
    // With no notes at all, nothing is known.
    for (file, mutations) in by_file(targets).into_iter().filter(|_| !units.all.is_empty()) {
        let Ok(path) = root.join(&file.path).canonicalize() else { continue };
        let compiling: Vec<&Unit> = units.compiling(&path).collect();
        let package = package_of(metadata, &path).filter(|_| compiling.is_empty());
        let package = package
            .map(|it| &*packages.entry(&it.id).or_insert_with(|| Files::of(it, metadata, units)));
        let in_file = conditions(&file.text).unwrap_or_default();
        for (switch, mutation) in mutations {
            let around = in_file.iter().filter(|it| it.span.contains(mutation.span));
            let own: Vec<Cfg> = around.map(|it| it.cfg.clone()).collect();
            let cause = match package {
                Some(package) => Some(package.cause(&path, &own)),
                None if compiling.is_empty() => Some(Cause::Unused),
                None => cause(&[own], &compiling),
            };
            left_out.extend(cause.map(|it| LeftOut { switch, reason: it.reason(), gap: it.gap() }));
        }
    }
    left_out
}

/// `None` if one of the units meets all conditions of some way.
fn cause(ways: &[Vec<Cfg>], units: &[&Unit]) -> Option<Cause> {
    let mut found = None;
    for (way, unit) in ways.iter().flat_map(|way| units.iter().map(move |unit| (way, unit))) {
        let as_built = |option: &str| Some(unit.cfg.contains(option));
        let any_features =
            |option: &str| as_built(option).filter(|_| !option.starts_with("feature="));
        let unmet = way.iter().find(|cfg| cfg.holds(&as_built) == Some(false))?;
        match way.iter().find(|cfg| cfg.holds(&any_features) == Some(false)) {
            Some(never) => found = found.or(Some(Cause::Platform(never.clone()))),
            None => found = Some(Cause::Features(unmet.clone())),
        }
    }
    found
}

impl Cause {
    fn reason(&self) -> String {
        match self {
            Self::Features(cfg) | Self::Platform(cfg) => {
                format!("Not compiled, because of #[cfg({cfg})]")
            }
            Self::MaybeFeatures | Self::Unused => UNCOMPILED.into(),
        }
    }

    fn gap(&self) -> Option<String> {
        match self {
            Self::Features(cfg) => {
                Some(format!("code under #[cfg({cfg})] was not built. {REMEDY}"))
            }
            Self::MaybeFeatures => {
                Some(format!("it was not built with the features that are on. {REMEDY}"))
            }
            Self::Platform(_) | Self::Unused => None,
        }
    }
}

fn package_of<'a>(metadata: &'a Metadata, file: &Path) -> Option<&'a Package> {
    let holds_it = |it: &&Package| {
        let folder = it.manifest_path.parent().and_then(|dir| dir.canonicalize().ok());
        folder.is_some_and(|folder| file.starts_with(folder))
    };
    metadata.packages.iter().filter(holds_it).max_by_key(|it| it.manifest_path.as_str().len())
}

/// The files of one package, built or not.
struct Files<'a> {
    /// By canonical path.
    ways: HashMap<PathBuf, Ways>,
    /// The package's crates that were compiled.
    units: Vec<&'a Unit>,
    /// A feature that could bring more of it in is off.
    lacks_a_feature: bool,
}

impl<'a> Files<'a> {
    fn of(package: &Package, metadata: &Metadata, all: &'a Units) -> Self {
        let mut files = Self { ways: HashMap::new(), units: Vec::new(), lacks_a_feature: false };
        for target in &package.targets {
            let Ok(root) = target.src_path.canonicalize() else { continue };
            files.units.extend(all.compiling(&root));
            let required = target.required_features.iter().map(|name| Cfg::feature(name));
            files.walk(root, true, required.collect(), 0);
        }
        files.lacks_a_feature = if files.units.is_empty() {
            let mut dependencies = metadata.packages.iter().flat_map(|it| &it.dependencies);
            dependencies
                .any(|it| it.optional && it.path.as_deref() == package.manifest_path.parent())
        } else {
            let unbuilt = |name: &String| cause(&[vec![Cfg::feature(name)]], &files.units);
            package.features.keys().any(|name| name != "default" && unbuilt(name).is_some())
        };
        files
    }

    fn walk(&mut self, file: PathBuf, owns_its_folder: bool, way: Vec<Cfg>, depth: usize) {
        let known = self.ways.entry(file.clone()).or_default();
        if depth > DEEPEST_MODULE || known.contains(&way) {
            return;
        }
        known.push(way.clone());
        let (Some(dir), Some(stem)) = (file.parent(), file.file_stem()) else { return };
        let folder = if owns_its_folder { "".into() } else { stem.to_string_lossy() };
        let text = fs::read_to_string(&file).unwrap_or_default();
        for module in modules(&text, &folder).unwrap_or_default() {
            for path in module.files.iter().filter_map(|it| dir.join(it).canonicalize().ok()) {
                let owns_its_folder = module.is_named || path.ends_with("mod.rs");
                self.walk(
                    path,
                    owns_its_folder,
                    [&way[..], &module.conditions].concat(),
                    depth + 1,
                );
            }
        }
    }

    /// For code in a file that nothing compiled. `own` holds the conditions around it in that file.
    fn cause(&self, file: &Path, own: &[Cfg]) -> Cause {
        let Some(ways) = self.ways.get(file).filter(|_| !self.units.is_empty()) else {
            return match cause(&[own.into()], &self.units) {
                Some(never @ Cause::Platform(_)) => never,
                _ if self.lacks_a_feature => Cause::MaybeFeatures,
                _ => Cause::Unused,
            };
        };
        let ways: Ways = ways.iter().map(|way| [way, own].concat()).collect();
        cause(&ways, &self.units).unwrap_or(Cause::Unused)
    }
}
