//! Tells Python source from tests, packaging and tooling.

use std::collections::HashSet;
use std::path::Path;

use super::layout::Role;

const TEST_FOLDERS: &[&str] = &["test", "tests", "unit_tests", "integration_tests"];
/// Anywhere in a path.
const AUXILIARY_FOLDERS: &[&str] =
    &["site-packages", "node_modules", "migrations", "_vendor", "vendored", "third_party"];
/// Only where the folder above is not a package, since `app/build` may well be source.
const TOP_AUXILIARY_FOLDERS: &[&str] = &[
    "bench",
    "benchmark",
    "benchmarks",
    "build",
    "dist",
    "doc",
    "docs",
    "example",
    "examples",
    "fixtures",
    "scripts",
    "testing",
    "vendor",
];
const TOP_AUXILIARY_FILES: &[&str] =
    &["setup", "noxfile", "fabfile", "manage", "versioneer", "hatch_build", "pdm_build"];
const GENERATED_ENDINGS: &[&str] = &["_pb2", "_pb2_grpc"];

pub struct Layout<'a> {
    packages: HashSet<&'a str>,
    environments: Vec<&'a str>,
}

impl<'a> Layout<'a> {
    pub fn new(_root: &Path, files: &'a [String]) -> Self {
        let holding = |name| files.iter().filter_map(move |file| file.strip_suffix(name));
        Self {
            packages: holding("__init__.py").collect(),
            environments: holding("pyvenv.cfg").filter(|it| it.ends_with('/')).collect(),
        }
    }

    pub fn role(&self, path: &str) -> Role {
        let lower = path.to_ascii_lowercase();
        let (mut among_tests, mut auxiliary, mut start) = (false, false, 0);
        for (end, _) in path.match_indices('/') {
            let folder = &lower[start..end];
            among_tests |= TEST_FOLDERS.contains(&folder);
            auxiliary |= AUXILIARY_FOLDERS.contains(&folder)
                || (TOP_AUXILIARY_FOLDERS.contains(&folder) && self.is_top(&path[..start]));
            start = end + 1;
        }
        let stem = lower[start..].trim_end_matches(".py");
        if stem.starts_with("test_")
            || stem.ends_with("_test")
            || ["conftest", "tests"].contains(&stem)
        {
            Role::Test
        } else if among_tests {
            Role::AmongTests
        } else if auxiliary
            || (TOP_AUXILIARY_FILES.contains(&stem) && self.is_top(&path[..start]))
            || GENERATED_ENDINGS.iter().any(|ending| stem.ends_with(ending))
            || self.environments.iter().any(|folder| path.starts_with(folder))
        {
            Role::Auxiliary
        } else {
            Role::Source
        }
    }

    fn is_top(&self, folder: &str) -> bool {
        !self.packages.contains(folder) && !folder.ends_with("src/")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_that_means_tooling_at_the_top_is_source_inside_a_package() {
        let files = ["app/__init__.py".into(), "env/pyvenv.cfg".into()];
        let layout = Layout::new(Path::new(""), &files);
        let expected = [
            (Role::Source, "app/build/a.py app/setup.py app/testing.py src/build/a.py a.py"),
            (Role::Auxiliary, "build/lib/a.py setup.py docs/conf.py env/bin/a.py app/a_pb2.py"),
            (Role::AmongTests, "tests/utils.py app/Tests/keys/a.py"),
            (Role::Test, "app/test_a.py a_test.py conftest.py app/tests.py"),
        ];
        for (role, paths) in expected {
            paths.split(' ').for_each(|path| assert_eq!(layout.role(path), role, "{path}"));
        }
    }
}
