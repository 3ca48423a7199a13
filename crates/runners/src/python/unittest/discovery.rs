//! The arguments with which `python -m unittest` finds a project's tests.

use std::collections::BTreeSet;
use std::path::Path;

use incisor_model::Result;

use crate::python::read;

const COMMAND: &str = "-m unittest";
/// Where a project writes down its test command, besides its GitHub workflows.
const RECIPES: [&str; 8] = [
    "Makefile",
    "justfile",
    "tox.ini",
    "tox.toml",
    "pyproject.toml",
    "Pipfile",
    ".gitlab-ci.yml",
    "README.md",
];
const PLACES: [&str; 6] =
    ["-s", "--start-directory", "-p", "--pattern", "-t", "--top-level-directory"];

/// The user's, if they name tests; else those that find the tests, and then the user's.
pub(super) fn arguments(dir: &Path, given: &[String]) -> Result<Vec<String>> {
    let names_tests = (given.iter().enumerate()).any(|(at, arg)| {
        !arg.starts_with('-')
            && (at == 0 || !given[at - 1].starts_with('-') || takes_no_value(&given[at - 1]))
    });
    if names_tests {
        return Ok(given.to_vec());
    }
    let stated = stated(dir);
    let found = match stated.first() {
        Some(only) if stated.len() == 1 => only.clone(),
        _ => by_layout(&incisor_host::list_files(dir)?),
    };
    let is_bare = found.is_empty() && given.is_empty();
    let discover = (!is_bare).then(|| "discover".to_owned());
    Ok(discover.into_iter().chain(found).chain(given.iter().cloned()).collect())
}

fn takes_no_value(flag: &str) -> bool {
    !(PLACES.contains(&flag) || ["-k", "--durations"].contains(&flag))
}

/// The options of each command for discovery that the project writes down in full.
pub(crate) fn stated(dir: &Path) -> BTreeSet<Vec<String>> {
    let workflows =
        std::fs::read_dir(dir.join(".github/workflows")).into_iter().flatten().flatten();
    let files = RECIPES.iter().map(|name| dir.join(name)).chain(workflows.map(|it| it.path()));
    let texts: Vec<String> = files.map(|file| read(&file)).collect();
    let tails = texts.iter().flat_map(|text| text.lines()).filter_map(|it| it.split_once(COMMAND));
    tails.filter_map(|(_, tail)| places(dir, tail)).collect()
}

/// `None` for a command that names tests, or whose meaning depends on more than its line.
fn places(dir: &Path, tail: &str) -> Option<Vec<String>> {
    let line = tail.split(['&', '|', ';', '#', '`', '>']).next()?;
    // The end of a string in TOML or YAML.
    let words = shlex::split(line)
        .or_else(|| shlex::split(line.trim_end_matches([' ', ',', '"', '\'', '}', ']'])))?;
    let mut words = words.into_iter().filter(|word| !word.starts_with("{posargs"));
    let (mut places, mut unnamed) = (Vec::new(), ["-s", "-p", "-t"][..0].iter());
    while let Some(word) = words.next() {
        match word.split_once('=').unwrap_or((&word, "")) {
            ("discover", _) => unnamed = ["-s", "-p", "-t"][..].iter(),
            (flag, "") if PLACES.contains(&flag) => places.push((short(flag), words.next()?)),
            (flag, value) if PLACES.contains(&flag) => places.push((short(flag), value.into())),
            (flag, _) if flag.starts_with('-') && takes_no_value(flag) => {}
            _ => places.push(((*unnamed.next()?).to_owned(), word)),
        }
    }
    let is_real = |(flag, value): &(String, String)| match flag.as_str() {
        "-p" => value.contains(".py") || value.contains('*'),
        _ => dir.join(value).is_dir() && !value.starts_with('/'),
    };
    places.iter().all(is_real).then(|| places.into_iter().flat_map(<[_; 2]>::from).collect())
}

fn short(flag: &str) -> String {
    format!("-{}", &flag.trim_start_matches('-')[..1])
}

/// Discovery enters only packages, so it has to start where the tests' imports do.
fn by_layout(files: &[String]) -> Vec<String> {
    let is_package = |dir: &Path| files.iter().any(|it| Path::new(it) == dir.join("__init__.py"));
    let matching = |is_test: fn(&str) -> bool| -> Vec<&Path> {
        let named = |file: &&Path| file.file_name().and_then(|it| it.to_str()).is_some_and(is_test);
        files.iter().map(Path::new).filter(named).collect()
    };
    let usual = matching(|name| name.starts_with("test") && name.ends_with(".py"));
    let usual: Vec<_> = usual.into_iter().filter(|it| !it.ends_with("testing.py")).collect();
    let suffixed = matching(|name| name.ends_with("_test.py"));
    let (tests, pattern) =
        if suffixed.len() > usual.len() { (suffixed, Some("*_test.py")) } else { (usual, None) };
    let mut starts: Vec<&Path> = tests
        .iter()
        .filter_map(|it| {
            it.ancestors().skip(1).find(|dir| dir.as_os_str().is_empty() || !is_package(dir))
        })
        .collect();
    starts.sort_unstable();
    let most = starts.chunk_by(|a, b| a == b).rev().max_by_key(|same| same.len());
    let start = most.and_then(|same| same[0].to_str()).filter(|it| !it.is_empty());
    let options = [start.map(|it| ["-s", it]), pattern.map(|it| ["-p", it])];
    options.into_iter().flatten().flatten().map(String::from).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::python::tests::project;

    fn command(files: &str, given: &str) -> String {
        let given: Vec<String> = given.split_whitespace().map(String::from).collect();
        arguments(project(files).path(), &given).unwrap().join(" ")
    }

    #[test]
    fn discovery_starts_where_it_can_reach_the_tests() {
        assert_eq!(command("=== tests/__init__.py\n=== tests/test_a.py", ""), "");
        assert_eq!(command("=== tests.py", ""), "");
        assert_eq!(command("=== tests/test_a.py", ""), "discover -s tests");
        assert_eq!(command("=== src/a/__init__.py\n=== src/a/tests.py", ""), "discover -s src");
        assert_eq!(command("=== a_test.py", "-k x"), "discover -p *_test.py -k x");
        assert_eq!(command("=== tests/test_a.py", "-v tests.test_a"), "-v tests.test_a");
    }

    #[test]
    fn a_command_that_the_project_writes_down_outranks_the_layout() {
        let with =
            |recipe: &str| command(&format!("=== t/test_a.py\n=== u/check_a.py\n{recipe}"), "");
        let wanted = "discover -s u -p check_*.py";
        assert_eq!(
            with("=== Makefile\n\tpython -m unittest discover -v u 'check_*.py' && x"),
            wanted
        );
        let task = "=== pyproject.toml\ntest = \"python -m unittest discover --start-directory=u -p check_*.py\"";
        assert_eq!(with(task), wanted);
        for unusable in
            ["discover -s $(DIR)", "u.check_a", "discover -s u\n-m unittest discover -s ."]
        {
            assert_eq!(
                with(&format!("=== Makefile\npython -m unittest {unusable}")),
                "discover -s t"
            );
        }
    }
}
