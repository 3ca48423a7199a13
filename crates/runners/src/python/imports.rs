//! The folders from which a project's modules are imported.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use incisor_model::{Error, Result};

use super::read;
use crate::factory::Ecosystem;

const SAMPLES: [&str; 4] = ["test", "tests", "examples", "docs"];
/// What these hold may equal an installed package, without being its source.
const OTHER_COPIES: [&str; 7] =
    ["build", "dist", "site-packages", "vendor", "_vendor", "vendored", "third_party"];

pub(super) struct Imports {
    /// Where packages are by convention.
    pub roots: BTreeSet<PathBuf>,
    /// The top names that the environment has a copy of, each with the folder that it came from.
    pub installed_copies: BTreeSet<(String, PathBuf)>,
}

impl Imports {
    /// `sites` are the environment's folders of packages.
    pub fn of(dir: &Path, sites: &[PathBuf]) -> Result<Self> {
        let files = incisor_host::list_files(dir)?;
        let is_in = |path: &Path, names: &[&str]| {
            path.iter().any(|part| names.iter().any(|it| part == *it))
        };
        let files = || files.iter().map(Path::new);
        let is_root =
            |root: &Path| dir.join(root).is_dir() && !dir.join(root).join("__init__.py").exists();
        let whole = |root: &Path| dir.join(root).components().collect::<PathBuf>();

        let is_manifest =
            |it: &&Path| Ecosystem::Python.manifests().iter().any(|name| it.ends_with(name));
        let manifests = files().filter(is_manifest).filter(|it| !is_in(it, &SAMPLES));
        let packages = manifests.filter_map(Path::parent).chain([Path::new("")]);
        let roots = packages.flat_map(|it| ["", "src", "lib"].map(|name| it.join(name)));
        let roots = roots.filter(|it| is_root(it)).map(|it| whole(&it)).collect();

        let mut installed_copies = BTreeSet::new();
        for site in sites {
            let from_files = installed_from_files(site);
            for file in files().filter(|it| it.extension().is_some_and(|it| it == "py")) {
                for root in file.ancestors().skip(1) {
                    let module = file.strip_prefix(root).unwrap_or(file);
                    let Ok(installed) = fs::read(site.join(module)) else { continue };
                    let is_same = || {
                        !installed.is_empty()
                            && fs::read(dir.join(file)).is_ok_and(|it| it == installed)
                    };
                    if is_root(root)
                        && !is_in(root, &SAMPLES)
                        && !is_in(root, &OTHER_COPIES)
                        && (from_files.contains(module) || is_same())
                        && let Some(top) = module.iter().next()
                    {
                        let name = top.to_string_lossy().trim_end_matches(".py").to_owned();
                        installed_copies.insert((name, whole(root)));
                    }
                }
            }
            let own: Vec<_> =
                files().filter(|it| !is_in(it, &OTHER_COPIES) && !is_in(it, &SAMPLES)).collect();
            let is_mapped = |module: &Path| {
                installed_copies.iter().any(|(name, _)| module.with_extension("").starts_with(name))
            };
            for module in from_files.iter().filter(|it| !is_mapped(it)) {
                refuse_renamed(dir, &own, site, module)?;
            }
        }
        Ok(Self { roots, installed_copies })
    }
}

/// An installed copy of one of the project's files under another path, as `package_dir` makes,
/// would be tested in place of the mutant.
fn refuse_renamed(dir: &Path, own: &[&Path], site: &Path, module: &Path) -> Result<()> {
    // A shorter file may equal another by chance.
    const SHORTEST: usize = 24;
    let is_module = module.extension().is_some_and(|it| it == "py") && !module.starts_with("..");
    let is_copied = |file: &&&Path| {
        is_module && file.file_name() == module.file_name() && !file.ends_with(module) && {
            let text = read(&dir.join(file));
            text.len() >= SHORTEST && text == read(&site.join(module))
        }
    };
    let Some(file) = own.iter().find(is_copied) else { return Ok(()) };
    Err(Error::unmeasured(
        format!(
            "{}: the tests would load its installed copy, {}, and never a mutant",
            file.display(),
            site.join(module).display()
        ),
        "Install the package as editable, with `pip install -e .`.",
    ))
}

/// The files of whatever was installed from this machine, and not from an index. They are known
/// for copies even once the source has changed.
fn installed_from_files(site: &Path) -> HashSet<PathBuf> {
    let entries = fs::read_dir(site).into_iter().flatten().flatten().map(|entry| entry.path());
    let local = entries.filter(|it| read(&it.join("direct_url.json")).contains("\"file:"));
    let records: Vec<String> = local.map(|it| read(&it.join("RECORD"))).collect();
    let lines = records.iter().flat_map(|record| record.lines());
    lines.filter_map(|line| line.split(',').next()).map(PathBuf::from).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::python::tests::project;

    #[test]
    fn a_copy_is_known_by_its_content_or_its_record_and_a_namesake_is_none() {
        let site = project(
            "=== shop/price.py\nA\n=== acme/cart/a.py\nold\n=== six.py\nB\n=== coverage.py\nC\n\
             === cart.dist-info/direct_url.json\n{\"url\": \"file:///a\"}\n\
             === cart.dist-info/RECORD\nacme/cart/a.py,sha256=x,4",
        );
        let dir = project(
            "=== python/shop/price.py\nA\n=== build/lib/shop/price.py\nA\n=== libs/c/acme/cart/a.py\nnew\n\
             === third_party/six.py\nB\n=== tools/coverage.py\nours",
        );
        let found = Imports::of(dir.path(), &[site.path().into()]).unwrap().installed_copies;
        let expected = [("acme", "libs/c"), ("shop", "python")];
        assert_eq!(found, expected.map(|(name, it)| (name.into(), dir.path().join(it))).into());
    }

    #[test]
    fn a_copy_under_another_name_is_refused() {
        let code = "def total(a, b): return a + b";
        let site = project(&format!(
            "=== shop/price.py\n{code}\n=== shop.dist-info/direct_url.json\n\"file:///a\"\n\
             === shop.dist-info/RECORD\nshop/price.py,sha256=x,4"
        ));
        let found = |path: &str| {
            let dir = project(&format!("=== {path}\n{code}\n=== other.txt\n"));
            Imports::of(dir.path(), &[site.path().into()]).map(drop).map_err(|it| it.message)
        };
        assert!(found("code/price.py").unwrap_err().starts_with("code/price.py: the tests would"));
        assert_eq!(found("code/shop/price.py"), Ok(()));
    }
}
